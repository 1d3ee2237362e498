package host

import (
	"errors"
	"fmt"
)

var errClosed = errors.New("used after Close")

// A Context is an open device, with one in-order queue. It owns the programs and memory made from it.
type Context struct {
	device    *Device
	driver    driver // nil once closed
	resources map[*resource]struct{}
}

// A resource is a driver's object that is released by its own Close or by its context's, whichever comes first.
type resource struct {
	context *Context
	handle  handle
	release func(handle) error // nil once closed
}

func (c *Context) own(h handle, release func(handle) error) *resource {
	r := &resource{c, h, release}
	c.resources[r] = struct{}{}
	return r
}

func (r *resource) closed() bool { return r == nil || r.release == nil }

func (r *resource) close() error {
	if r.closed() {
		return nil
	}
	err := r.release(r.handle)
	r.release = nil
	delete(r.context.resources, r)
	return err
}

// Close releases the context, and all of its programs and memory that are still open.
func (c *Context) Close() error {
	if c.driver == nil {
		return nil
	}
	var err error
	for r := range c.resources {
		err = errors.Join(err, r.close())
	}
	err = errors.Join(err, c.driver.close())
	c.driver = nil
	return err
}

// openCL returns the driver for a feature that only OpenCL has, if the device reports the extension that goes with it.
func (c *Context) openCL(feature, extension string) (*openCLDriver, error) {
	if c.driver == nil {
		return nil, errClosed
	}
	driver, ok := c.driver.(*openCLDriver)
	if !ok || !c.device.has(extension) {
		return nil, fmt.Errorf("%s has no %s: %w", c.device, feature, errors.ErrUnsupported)
	}
	return driver, nil
}

// DefaultQueue makes the default on-device queue, on the first call, and returns it as an argument of type queue_t.
// Kernels that call enqueue_kernel need it to exist. [Context.Load] sees to that; after [Context.Compile], call this.
func (c *Context) DefaultQueue() (Arg, error) {
	driver, err := c.openCL("device-side enqueue", featureEnqueue)
	if err != nil {
		return nil, err
	}
	return driver.defaultQueue()
}
