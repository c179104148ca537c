package kubecluster

import (
	"context"
	"encoding/base64"

	"github.com/curfew/curfew/internal/grants/cluster"
)

// GatewayToken makes the ServiceAccount that Curfew's cluster page tells admins to make, and returns its token.
func (c *Cluster) GatewayToken(ctx context.Context) (string, error) {
	if err := c.Admin.Apply(ctx, cluster.Manifest); err != nil {
		return "", err
	}
	encoded, err := c.Admin.Kubectl(ctx, "-n", "curfew-system", "wait", "secret/curfew-token", "--timeout=2m",
		"--for=jsonpath={.data.token}", "-o", "jsonpath={.data.token}").Output()
	if err != nil {
		return "", err
	}
	token, err := base64.StdEncoding.DecodeString(string(encoded))
	return string(token), err
}
