// The types of kernelc.mjs, which the build copies here.
export * from '../../bindings/js/src/index';
