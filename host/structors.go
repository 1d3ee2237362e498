package host

import (
	"errors"
	"fmt"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/translator"
)

// construct runs the constructors of a new program's variables, and has its destructors run when it, or its context, is closed.
func (p *Program) construct(structors translator.Structors) error {
	if err := p.launchOnce(structors.Initializers); err != nil {
		return errors.Join(err, p.Close())
	}
	release := p.resource.release
	p.resource.release = func(program handle) error { return errors.Join(p.launchOnce(structors.Finalizers), release(program)) }
	return nil
}

func (p *Program) launchOnce(kernels []string) error {
	for _, kernel := range kernels {
		_, err := p.resource.context.driver.launch(p.resource.handle, p.code.KernelName(kernel), Range{Global: []int{1}, Local: []int{1}}, nil)
		if err != nil {
			return fmt.Errorf("kernel %s: %w", fault.Printable(kernel), err)
		}
	}
	return nil
}
