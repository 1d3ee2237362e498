module github.com/spirvbridge/spirvbridge/tests/amdsim

go 1.26.0

require (
	github.com/sarchlab/akita/v4 v4.9.0
	github.com/sarchlab/mgpusim/v4 v4.2.0
	github.com/spirvbridge/spirvbridge v0.0.0
)

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	github.com/rs/xid v1.6.0 // indirect
	github.com/tebeka/atexit v0.3.0 // indirect
)

replace github.com/spirvbridge/spirvbridge => ../..
