package host

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/spirvbridge/spirvbridge/spirvmodule"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

// Queries, from cl.h and cl_ext.h.
const (
	clPlatformName             = 0x0902
	clDeviceMaxWorkGroupSize   = 0x1004
	clDeviceAddressBits        = 0x100D
	clDeviceImageSupport       = 0x1016
	clDeviceSingleFPConfig     = 0x101B
	clDeviceName               = 0x102B
	clDriverVersion            = 0x102D
	clDeviceProfile            = 0x102E
	clDeviceVersion            = 0x102F
	clDeviceExtensions         = 0x1030
	clDeviceOpenCLCVersion     = 0x103D
	clDeviceReadWriteImageArgs = 0x104C
	clDeviceQueueOnDeviceSize  = 0x1050
	clDeviceMaxPipeArgs        = 0x1055
	clDeviceILVersion          = 0x105B
	clDeviceOpenCLCAllVersions = 0x1066
	clDeviceOpenCLCFeatures    = 0x106F
	clDeviceSPIRVExtensions    = 0x12BA
	clDeviceSPIRVCapabilities  = 0x12BB
	clDeviceComputeMajorNV     = 0x4000
	clDeviceComputeMinorNV     = 0x4001

	clCorrectlyRounded = 1 << 7
	clDeviceTypeAll    = 0xFFFFFFFF
)

func openCLDevices(library string) ([]*Device, error) {
	cl, err := loadOpenCL(library)
	if err != nil {
		return nil, fmt.Errorf("no OpenCL loader (%w): install ocl-icd-libopencl1 (Debian) or ocl-icd (conda-forge, Fedora)", err)
	}
	var devices []*Device
	for _, platform := range clList(cl.getPlatformIDs) {
		ids := clList(func(count uint32, ids *uintptr, found *uint32) opencl.Status {
			return cl.getDeviceIDs(platform, clDeviceTypeAll, count, ids, found)
		})
		for _, id := range ids {
			devices = append(devices, cl.describe(platform, id))
		}
	}
	if len(devices) == 0 {
		return nil, errors.New("no OpenCL device: install your GPU's driver, or for the CPU pocl-opencl-icd (Debian), pocl-cpu or intel-opencl-rt (conda-forge)")
	}
	return devices, nil
}

// clList returns platforms or devices. OpenCL reports an empty list as an error.
func clList(get func(count uint32, ids *uintptr, found *uint32) opencl.Status) []uintptr {
	var count uint32
	if get(0, nil, &count) != 0 || count == 0 {
		return nil
	}
	ids := make([]uintptr, count)
	if get(count, &ids[0], nil) != 0 {
		return nil
	}
	return ids
}

func (cl *openCLAPI) describe(platform, id uintptr) *Device {
	query, create := cl.getDeviceInfo.About(id), cl.ilCreator(platform, id)
	d := DescribeOpenCL(cl.getPlatformInfo.About(platform).Text(clPlatformName), func(name uint32) []byte {
		if name == clDeviceILVersion && create == nil {
			return nil
		}
		return query(name)
	})
	d.open = func() (driver, error) { return cl.open(platform, id, create) }
	return d
}

// ilCreator returns the function by which a device takes SPIR-V, or nil. Before OpenCL 2.1 it is that of an extension: a
// loader has the core's function even then, and would call an entry that the driver lacks.
func (cl *openCLAPI) ilCreator(platform, id uintptr) (create opencl.ILFunc) {
	if cl.getDeviceInfo.About(id).Text(clDeviceVersion) >= "OpenCL 2.1" && cl.createProgramWithIL != nil {
		return cl.createProgramWithIL
	}
	if cl.getExtensionFunctionAddressForPlatform == nil {
		return nil
	}
	if address := cl.getExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR"); address != 0 {
		purego.RegisterFunc(&create, address)
	}
	return create
}

// DescribeOpenCL describes a device by its answers to clGetDeviceInfo. Ask returns nothing for a query that fails. The
// result serves [Device.Offer], and cannot be opened.
func DescribeOpenCL(platform string, ask func(name uint32) []byte) *Device {
	info := opencl.Answers(ask)
	d := &Device{
		Name:             info.Text(clDeviceName),
		Platform:         platform,
		Driver:           info.Text(clDriverVersion),
		OpenCLC:          languageVersions(info),
		Extensions:       extensionsAndFeatures(info),
		AddressBits:      int(info.Number(clDeviceAddressBits)),
		MaxWorkGroupSize: int(info.Number(clDeviceMaxWorkGroupSize)),
		SPIRVVersion:     newestSPIRV(info.Text(clDeviceILVersion)),
		dividesExactly:   info.Number(clDeviceSingleFPConfig)&clCorrectlyRounded != 0,
	}
	if d.has("cl_nv_device_attribute_query") {
		d.Target = nvidiaTarget(int(info.Number(clDeviceComputeMajorNV)), int(info.Number(clDeviceComputeMinorNV)))
	} else if d.has("cl_amd_device_attribute_query") {
		d.Target = amdTarget(d.Name)
	}
	d.Routes = openCLRoutes(d)
	d.Capabilities, d.SPIRVExtensions = promisedSPIRV(d)
	if d.has("cl_khr_spirv_queries") {
		addReportedSPIRV(d, info)
	}
	return d
}

func (d *Device) has(extension string) bool { return slices.Contains(d.Extensions, extension) }

// newestSPIRV reads a list such as "SPIR-V_1.0 SPIR-V_1.2".
func newestSPIRV(list string) spirvmodule.Version {
	var newest spirvmodule.Version
	for il := range strings.FieldsSeq(list) {
		var major, minor uint8
		if _, err := fmt.Sscanf(il, "SPIR-V_%d.%d", &major, &minor); err == nil {
			newest = max(newest, spirvmodule.Version(major)<<16|spirvmodule.Version(minor)<<8)
		}
	}
	return newest
}

// nameVersionSize is the size of cl_name_version: a packed version, then a name of 64 bytes.
const nameVersionSize = 4 + 64

func languageVersions(info opencl.Answers) []string {
	var versions []string
	for entry := range slices.Chunk(info(clDeviceOpenCLCAllVersions), nameVersionSize) {
		packed := binary.LittleEndian.Uint32(entry)
		versions = append(versions, fmt.Sprintf("%d.%d", packed>>22, packed>>12&0x3ff))
	}
	if versions == nil { // before OpenCL 3.0, a device names one version and takes all earlier ones
		newest := strings.TrimPrefix(info.Text(clDeviceOpenCLCVersion), "OpenCL C ")
		versions = slices.DeleteFunc([]string{"1.0", "1.1", "1.2", "2.0"}, func(v string) bool { return v > newest })
	}
	slices.Sort(versions)
	return versions
}

// extensionsAndFeatures adds to the device's extensions its OpenCL C 3.0 features, which older devices show by other queries.
func extensionsAndFeatures(info opencl.Answers) []string {
	names := strings.Fields(info.Text(clDeviceExtensions))
	features := info(clDeviceOpenCLCFeatures)
	for entry := range slices.Chunk(features, nameVersionSize) {
		names = append(names, opencl.Text(entry[4:]))
	}
	addIf := func(present bool, features ...string) {
		if present {
			names = append(names, features...)
		}
	}
	addIf(info.Text(clDeviceProfile) == "FULL_PROFILE", featureInt64)
	addIf(info.Number(clDeviceImageSupport) != 0, featureImages)
	addIf(info.Number(clDeviceReadWriteImageArgs) != 0, featureReadWriteImages)
	addIf(info.Number(clDeviceMaxPipeArgs) != 0, featurePipes)
	addIf(info.Number(clDeviceQueueOnDeviceSize) != 0, featureEnqueue)
	addIf(slices.Contains(names, "cl_khr_subgroups"), featureSubgroups)
	addIf(features == nil && slices.Contains(languageVersions(info), "2.0"), coreInOpenCL2()...)
	slices.Sort(names)
	return slices.Compact(names)
}

// addReportedSPIRV adds the answers of cl_khr_spirv_queries.
func addReportedSPIRV(d *Device, info opencl.Answers) {
	for word := range slices.Chunk(info(clDeviceSPIRVCapabilities), 4) {
		d.Capabilities = append(d.Capabilities, spirvmodule.Capability(binary.LittleEndian.Uint32(word)))
	}
	// The answer is an array of pointers to strings that the driver keeps.
	for pointer := range slices.Chunk(info(clDeviceSPIRVExtensions), int(unsafe.Sizeof(uintptr(0)))) {
		d.SPIRVExtensions = append(d.SPIRVExtensions, driverString(*(**byte)(unsafe.Pointer(&pointer[0]))))
	}
	slices.Sort(d.Capabilities)
	slices.Sort(d.SPIRVExtensions)
	d.Capabilities, d.SPIRVExtensions = slices.Compact(d.Capabilities), slices.Compact(d.SPIRVExtensions)
}
