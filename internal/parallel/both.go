package parallel

import "github.com/spirvbridge/spirvbridge/internal/fault"

// Both runs two pieces of work, side by side if there is more than one worker. It raises the first one's fault, or else
// the second one's.
func Both(workers int, first, second func()) {
	if workers < 2 {
		first()
		second()
		return
	}
	done := make(chan error)
	go func() { done <- fault.Catch(first) }()
	err := fault.Catch(second)
	fault.Check(<-done)
	fault.Check(err)
}
