package layer

import (
	"errors"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

// construct runs the constructors of a program's variables, on each device.
func (l *Layer) construct(clContext Handle, e *executable) (err error) {
	for _, t := range e.targets {
		err = errors.Join(err, l.launchOnce(clContext, t.device, e, e.structors.Initializers, nil))
	}
	return err
}

// destruct runs the destructors after the last launch. It waits for them only if that cannot block the application.
func (l *Layer) destruct(clContext Handle, e *executable) {
	pending := l.dropFinished(e.launches)
	for _, t := range e.targets {
		_ = l.launchOnce(clContext, t.device, e, e.structors.Finalizers, pending) // a release has no way to report it
	}
	for _, event := range pending {
		l.cl.releaseEvent(event)
	}
}

// launchOnce runs kernels in turn with one work-item, after some events. If there are none, it waits.
func (l *Layer) launchOnce(clContext, device Handle, e *executable, kernels []string, after []Handle) error {
	if len(kernels) == 0 {
		return nil
	}
	var status opencl.Status
	queue := l.cl.createCommandQueue(clContext, device, 0, &status)
	if err := status.Check("clCreateCommandQueue"); err != nil {
		return err
	}
	defer l.cl.releaseCommandQueue(queue) // which flushes it
	for _, name := range kernels {
		kernel := l.cl.createKernel(e.handle, e.driverName(name), &status)
		if status == opencl.Success {
			status = l.cl.enqueueNDRangeKernel(queue, kernel, 1, nil, []uintptr{1}, []uintptr{1}, uint32(len(after)), after, nil)
			l.cl.releaseKernel(kernel)
		}
		if err := status.Check("launching " + name); err != nil {
			return err
		}
	}
	if after != nil {
		return nil
	}
	return l.cl.finish(queue).Check("clFinish")
}

// Launched is told of each launch of a [WatchedKernel].
func (l *Layer) Launched(handle, event Handle) {
	l.handles.Lock()
	defer l.handles.Unlock()
	if k := l.kernels[handle]; k != nil {
		e := k.program.executable
		if len(e.launches) == cap(e.launches) { // so that a long queue is not looked through at each launch
			e.launches = l.dropFinished(e.launches)
			e.launches = slices.Grow(e.launches, len(e.launches))
		}
		l.cl.retainEvent(event)
		e.launches = append(e.launches, event)
	}
}

func (l *Layer) dropFinished(events []Handle) (pending []Handle) {
	for _, event := range events {
		if int32(l.cl.getEventInfo.About(event).Number(eventStatus)) > 0 {
			pending = append(pending, event)
		} else {
			l.cl.releaseEvent(event)
		}
	}
	return pending
}
