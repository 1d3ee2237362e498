// Package sycl builds and runs SYCL programs with DPC++, with our llvm-spirv in the place of its own.
package sycl
