#include "processor_impl.h" // stand-in

// This stands for int ProcessorImpl::run().

// And this for void ProcessorImpl::flush_caches().
