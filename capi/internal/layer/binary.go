package layer

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"slices"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

// binaryHeader starts each binary that we give out. The front knows one by the part before the version.
const binaryHeader = "spirvbridge program 1\n"

// A stored program follows the header as JSON, and is followed by the CRC-32 of all before it. Applications keep these, so
// a change needs a new version, and the old one must stay readable.
type stored struct {
	Kind    binaryType `json:"kind"`
	Options string     `json:"options"`
	SPIRV   []byte     `json:"spirv"`
	Native  *native    `json:"native,omitempty"`
}

// A native binary is the driver's own, which saves translating and compiling again.
type native struct {
	Device string            `json:"device"`
	Binary []byte            `json:"binary"`
	Names  map[string]string `json:"names,omitempty"`
}

func identity(d *host.Device) string { return d.String() + " " + d.Driver }

// binaryFor returns a target's part of CL_PROGRAM_BINARIES.
func (l *Layer) binaryFor(p *program, t *target) ([]byte, error) {
	if t.object == nil || t.encoded != nil {
		return t.encoded, nil
	}
	record := stored{Kind: t.object.kind, Options: t.object.options, SPIRV: t.object.module.Binary(), Native: t.object.native}
	if record.SPIRV == nil {
		var err error
		options := translator.SPIRVOptions{Extensions: []string{"+all"}, KernelArgTypes: true}
		if record.SPIRV, err = t.object.module.ToSPIRV(context.Background(), options); err != nil {
			return nil, err
		}
	}
	if t.isBuilt() {
		record.Native = &native{identity(l.cl.describe(t.device)), l.cl.binaryOf(p.executable.handle, devicesOf(p.executable.targets), t.device), p.executable.names}
	}
	body, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	body = append([]byte(binaryHeader), body...)
	t.encoded = binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))
	return t.encoded, nil
}

// decode returns nil for anything but a whole binary of ours.
func decode(encoded []byte) *object {
	end := len(encoded) - crc32.Size
	if end < len(binaryHeader) || string(encoded[:len(binaryHeader)]) != binaryHeader ||
		binary.LittleEndian.Uint32(encoded[end:]) != crc32.ChecksumIEEE(encoded[:end]) {
		return nil
	}
	var record stored
	if json.Unmarshal(encoded[len(binaryHeader):end], &record) != nil || !slices.Contains([]binaryType{compiledObject, libraryBinary, executableBinary}, record.Kind) {
		return nil
	}
	module, err := translator.Load(context.Background(), record.SPIRV, translator.LoadOptions{})
	if err != nil {
		return nil
	}
	return &object{kind: record.Kind, module: module, options: record.Options, native: record.Native}
}

// CreateWithBinaries is clCreateProgramWithBinary for binaries of which some are ours. It fills in statuses, if given.
func (l *Layer) CreateWithBinaries(clContext Handle, devices []Handle, binaries [][]byte, statuses []opencl.Status) (Handle, opencl.Status) {
	all := l.cl.devicesOf(clContext)
	if len(all) == 0 {
		return 0, opencl.InvalidContext
	} else if _, status := newProgram(clContext, all).choose(devices); status != opencl.Success {
		return 0, status
	}
	p, failure := newProgram(clContext, devices), opencl.Success
	for i, t := range p.targets {
		if i > 0 && bytes.Equal(binaries[i], binaries[i-1]) {
			t.object = p.targets[i-1].object
		} else {
			t.object = decode(binaries[i])
		}
		status := opencl.Success
		if len(binaries[i]) == 0 {
			status, failure = opencl.InvalidValue, opencl.InvalidValue
		} else if t.object == nil {
			status, failure = opencl.InvalidBinary, opencl.InvalidBinary
		}
		if statuses != nil {
			statuses[i] = status
		}
	}
	if failure != opencl.Success {
		return 0, failure
	}
	return l.register(p)
}
