//go:build !linux

package cmdline

func useHugePages(_, _, _ int) {}
