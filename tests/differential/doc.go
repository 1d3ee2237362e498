// Package differential generates random OpenCL C kernels with defined behaviour. Its tests compare what they compute
// from source with what they compute through the translator.
package differential
