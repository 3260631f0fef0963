package bpmn

import (
	"github.com/beevik/etree"
	"go.yaml.in/yaml/v4"
)

func restore(*process) (*yaml.Node, bool) { return nil, false }

func settingsOf(*etree.Element) *yaml.Node { return nil }
