// Package gpu times our PTX against NVIDIA's own compiler, on the same source and the same GPU:
//
//	go test -run '^$' -bench . ./tests/gpu
package gpu
