package server

import "github.com/danielgtaylor/huma/v2"

func (s *service) addBPMN(huma.API) {}
