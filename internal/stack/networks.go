package stack

import (
	"fmt"
	"net/netip"
	"strings"
)

// ParseNetworks reads the values of --allow-net. Each is a network in CIDR notation, or a single address.
func ParseNetworks(texts []string) ([]netip.Prefix, error) {
	var networks []netip.Prefix
	for _, text := range texts {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if addr, err := netip.ParseAddr(text); err == nil {
			networks = append(networks, netip.PrefixFrom(addr, addr.BitLen()))
			continue
		}
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("--allow-net takes a network such as 10.0.0.0/8, or an address such as 127.0.0.1, not %q", text)
		}
		networks = append(networks, network.Masked())
	}
	return networks, nil
}
