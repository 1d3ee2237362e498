// Package hip builds HIP and C++ for OpenCL programs through clang, and runs them on the CPU runtimes.
package hip
