//go:build !linux

package cmdline

func useHugePages(int) {}
