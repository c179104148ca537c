package kubecluster

import "os/exec"

func killWithChildren(*exec.Cmd) {}
