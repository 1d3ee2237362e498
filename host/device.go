// Package host runs SPIR-V kernels on the OpenCL and CUDA drivers of this machine. It opens them at run time and needs
// no cgo.
//
// Pick one of [Devices], [Device.Open] it, [Context.Load] a module, and [Program.Launch] a kernel. A [Context] and what
// it made must be used by one goroutine at a time.
package host

import (
	"errors"
	"fmt"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Device is a processor as one driver offers it. A GPU appears once for each driver that reaches it.
type Device struct {
	Name     string
	Platform string // the OpenCL platform's name, or "CUDA"
	Driver   string // the driver's version
	// Routes are the ways in which a module can reach the device, best first.
	Routes []Route
	// Target is the GPU architecture that modules are lowered for, such as "sm_90" or "gfx90a"; empty for others.
	Target string

	// OpenCLC lists the versions of OpenCL C that [Context.Compile] takes, such as "1.2", in rising order.
	OpenCLC []string
	// Extensions holds OpenCL extensions ("cl_khr_fp64") and OpenCL C features ("__opencl_c_pipes"), sorted.
	Extensions       []string
	AddressBits      int
	MaxWorkGroupSize int

	// SPIRVVersion is the newest version that the driver reads itself, or zero if it reads none.
	SPIRVVersion spirvmodule.Version
	// SPIRVExtensions and Capabilities are what the driver reports or, where it cannot be asked, what the OpenCL
	// specification promises for its Extensions.
	SPIRVExtensions []string
	Capabilities    []spirvmodule.Capability

	// dividesExactly says that its compiler takes -cl-fp32-correctly-rounded-divide-sqrt.
	dividesExactly bool
	open           func() (driver, error)
}

// Devices lists the OpenCL devices, in the loader's order, and then the CUDA devices. If there is none, the error says
// what to install.
func Devices() ([]*Device, error) {
	devices, err := Survey()
	if len(devices) > 0 {
		return devices, nil
	}
	return nil, err
}

// Survey is [Devices], but gives an error beside the devices if a CUDA driver is installed and has failed.
func Survey() ([]*Device, error) { return listDevices(openCLLibrary(), cudaLibrary()) }

func listDevices(openCLName, cudaName string) ([]*Device, error) {
	devices, openCLErr := openCLDevices(openCLName)
	gpus, cudaErr := cudaDevices(cudaName)
	devices = append(devices, gpus...)
	switch cudaFailed := cudaErr != nil && !errors.Is(cudaErr, errNoLibrary); {
	case len(devices) == 0 && cudaFailed:
		return nil, fmt.Errorf("%w; and CUDA: %w", openCLErr, cudaErr)
	case len(devices) == 0:
		return nil, openCLErr
	case cudaFailed:
		return devices, fmt.Errorf("CUDA: %w", cudaErr)
	}
	return devices, nil
}

// String names the device and its platform.
func (d *Device) String() string { return d.Name + " (" + d.Platform + ")" }

// Open prepares the device for use. Close the context when done.
func (d *Device) Open() (*Context, error) {
	if d.open == nil {
		return nil, errors.New("the device did not come from host.Devices")
	}
	driver, err := d.open()
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", d, err)
	}
	return &Context{device: d, driver: driver, resources: map[*resource]struct{}{}}, nil
}
