package host

import (
	"errors"
	"fmt"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/translator"
)

// construct runs the constructors of a new program's variables, and has its destructors run when it is closed.
func (p *Program) construct(structors translator.Structors) error {
	if err := p.launchOnce(structors.Initializers); err != nil {
		return errors.Join(err, p.Close())
	}
	p.finalizers = structors.Finalizers
	return nil
}

// destroy runs the destructors, unless that is done or the context has gone.
func (p *Program) destroy() error {
	finalizers := p.finalizers
	p.finalizers = nil
	if p.resource.closed() {
		return nil
	}
	return p.launchOnce(finalizers)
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
