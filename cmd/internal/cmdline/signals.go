package cmdline

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stops are the signals by which people and build tools end a command.
var stops = [...]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}

// Interruptibly runs work that has something to clean up. A signal cancels its context, and ends the process once the
// work has returned.
func Interruptibly(ctx context.Context, work func(context.Context) error) error {
	arrived, handled := make(chan os.Signal, 1), make(chan os.Signal)
	for _, each := range stops {
		if !signal.Ignored(each) { // as under nohup
			signal.Notify(arrived, each)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		stop := <-arrived
		cancel()
		handled <- stop
	}()
	err := work(ctx)
	signal.Stop(arrived)
	close(arrived)
	if stop := <-handled; stop != nil {
		dieOf(stop)
	}
	return err
}

// dieOf ends the process so that its parent sees the signal as the cause, where the system can say so.
func dieOf(stop os.Signal) {
	self, err := os.FindProcess(os.Getpid())
	if err == nil && self.Signal(stop) == nil {
		time.Sleep(time.Second) // another thread may be the one that takes it
	}
	os.Exit(1)
}
