package host_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spirvbridge/spirvbridge/host"
)

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Run kernel void saxpy(float a, global const float *x, global float *y) on the first device.
func Example() {
	device := check(check(host.Devices())[0].Open())
	defer func() { _ = device.Close() }()
	program := check(device.Load(context.Background(), check(os.ReadFile("saxpy.spv")), host.LoadOptions{}))

	values := []float32{10, 20, 30, 40}
	x := check(device.NewBuffer(host.Bytes[float32](1, 2, 3, 4)))
	y := check(device.NewBuffer(host.Bytes(values...)))
	elapsed := check(program.Launch("saxpy", host.Range{Global: []int{4}}, host.Value(host.Bytes[float32](2)), x, y))
	if err := y.Read(host.Bytes(values...)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values, "in", elapsed, "by the route", program.Route)
}
