package server

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strconv"

	"github.com/curfew/curfew/internal/workflow/storage"

	"github.com/curfew/curfew/handlers/kube"
	"github.com/curfew/curfew/internal/grants/cluster"
	"github.com/curfew/curfew/internal/kube/tunnel"
)

// connectors starts the hub that holds this replica's tunnels.
func (s *Server) connectors(gatewayCA []byte) (cluster.Connectors, error) {
	address, err := peerAddress(s.config.PeerAddress, s.KubeAddr)
	if err != nil {
		return cluster.Connectors{}, storage.BadSetting("CURFEW_PEER_ADDRESS", err)
	}
	s.Hub = tunnel.NewHub(s.DB, s.log, s.Authority, address)
	s.background(s.Hub.Run)
	return cluster.Connectors{
		Hub: s.Hub, GatewayURL: s.config.KubePublicURL, GatewayCA: gatewayCA, Image: s.config.ConnectorImage,
	}, nil
}

// acceptConnectors puts the connectors' way in before the gateway.
func (s *Server) acceptConnectors(clusters *cluster.Service, gateway http.Handler) (http.Handler, error) {
	address, err := s.config.clientAddress()
	return &kube.ConnectorHandler{Clusters: clusters, Next: gateway, Address: address, Now: s.now, Log: s.log}, err
}

// peerAddress gives a bare IP the gateway's port, since that is all that a pod can learn of itself.
func peerAddress(setting, bound string) (string, error) {
	own, err := netip.ParseAddrPort(bound)
	if err != nil || setting == "" && own.Addr().IsUnspecified() {
		return "", err
	} else if setting == "" {
		return bound, nil
	}
	if ip, err := netip.ParseAddr(setting); err == nil {
		return netip.AddrPortFrom(ip, own.Port()).String(), nil
	}
	host, port, _ := net.SplitHostPort(setting) // both are empty after an error
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" {
		return "", errors.New("give an IP address, or a host and a port")
	}
	return setting, nil
}
