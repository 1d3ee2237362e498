// Package layer tests the OpenCL layer as applications meet it: in C and Python programs, through the real loader.
package layer
