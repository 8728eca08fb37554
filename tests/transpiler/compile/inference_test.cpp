// When lowering starts again, and when it need not.
#include "lower/inference.hpp"

#include "support/catch.hpp"

namespace {

using kernelc::lower::Finding;
using kernelc::lower::Inference;

int rounds_of(const std::function<void(Inference&)>& round) {
  Inference inference(false);
  int rounds = 0;
  inference.run_to_fixed_point([&] {
    ++rounds;
    round(inference);
  });
  return rounds;
}

}  // namespace

TEST_CASE("a finding that is learnt before it is needed costs no round") {
  CHECK(rounds_of([](Inference& inference) {
          inference.learn({Finding::graphical});
          CHECK(inference.holds({Finding::graphical}));
        }) == 1);
}

TEST_CASE("each finding that is learnt too late costs a round") {
  CHECK(rounds_of([](Inference& inference) {
          const bool is_graphical = inference.holds({Finding::graphical});
          inference.holds({Finding::tracks_absence});
          inference.learn({is_graphical ? Finding::tracks_absence : Finding::graphical});
        }) == 3);
}
