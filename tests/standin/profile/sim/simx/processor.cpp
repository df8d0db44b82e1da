#include "processor_impl.h" // stand-in

// This stands for int ProcessorImpl::run().
