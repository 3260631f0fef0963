package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/looptrail/looptrail/internal/commands"
	"github.com/looptrail/looptrail/internal/embedded"
	"github.com/looptrail/looptrail/internal/secret"
	"github.com/looptrail/looptrail/internal/stack"
	"github.com/looptrail/looptrail/workflows"
)

// networkFlags is the flags of every command that runs outcomes.
type networkFlags struct {
	AllowNet []string `env:"LOOPTRAIL_ALLOW_NET" placeholder:"CIDR" help:"A private network or address that steps may call. Repeat it, or use commas."`
}

// engineFlags is the flags that serve and worker share.
type engineFlags struct {
	Network networkFlags `embed:""`

	MongoURI          string     `env:"LOOPTRAIL_MONGO_URI" placeholder:"URI" help:"The MongoDB that holds the documents."`
	TemporalAddress   string     `env:"LOOPTRAIL_TEMPORAL_ADDRESS" placeholder:"HOST:PORT" help:"An external Temporal cluster."`
	TemporalNamespace string     `env:"LOOPTRAIL_TEMPORAL_NAMESPACE" default:"default" help:"The Temporal namespace."`
	SecretKeyFile     string     `env:"LOOPTRAIL_SECRET_KEY_FILE" placeholder:"FILE" help:"The key that seals secrets. Default: LOOPTRAIL_SECRET_KEY, or else the data folder's."`
	WorkflowCache     int        `env:"LOOPTRAIL_WORKFLOW_CACHE" default:"${workflowCache}" help:"How many workflows stay in memory. 0 turns the cache off."`
	ContinueAfter     int        `env:"LOOPTRAIL_CONTINUE_AFTER" default:"${continueAfter}" help:"How many Temporal events a workflow gathers before it continues as new."`
	MetricsListen     string     `env:"LOOPTRAIL_METRICS_LISTEN" placeholder:"HOST:PORT" help:"An address that serves /metrics, with no token."`
	LogLevel          slog.Level `env:"LOOPTRAIL_LOG_LEVEL" default:"warn" help:"debug, info, warn or error. info tells of each execution."`
	LogFormat         string     `env:"LOOPTRAIL_LOG_FORMAT" default:"text" enum:"text,json" help:"text or json."`
}

// config also sets up the process's logger.
func (f engineFlags) config() (stack.Config, error) {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	}
	switch {
	case f.WorkflowCache < 0 || f.ContinueAfter < 0:
		return stack.Config{}, errors.New("--workflow-cache and --continue-after cannot be negative")
	case f.TemporalNamespace == "":
		return stack.Config{}, errors.New("--temporal-namespace cannot be empty")
	}
	allow, err := stack.ParseNetworks("--allow-net", f.Network.AllowNet)
	return stack.Config{
		MongoURI: f.MongoURI, TemporalAddress: f.TemporalAddress, Namespace: f.TemporalNamespace,
		SecretKeyFile: f.SecretKeyFile, SecretKey: os.Getenv(secret.KeyVariable),
		Allow: allow, WorkflowCache: f.WorkflowCache, ContinueAfter: f.ContinueAfter, MetricsListen: f.MetricsListen,
	}, err
}

func embedder(port int, namespace string) func(context.Context, string) (stack.Embedded, error) {
	return func(ctx context.Context, dir string) (stack.Embedded, error) {
		keywords, integers := workflows.SearchAttributes()
		return embedded.Start(ctx, embedded.Config{Dir: dir, Port: port, Namespace: namespace, Keywords: keywords, Integers: integers})
	}
}

// keepUp runs a stack until ctx ends, which is no fault even while it starts. ready is called once it has.
func keepUp(ctx context.Context, config stack.Config, ready func(*stack.Stack)) error {
	stack.TuneMemory()
	s, err := stack.Start(ctx, config)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	if ctx.Err() == nil {
		ready(s)
	}
	return errors.Join(s.Wait(ctx), s.Stop())
}

type worker struct {
	Engine engineFlags `embed:""`
}

// Run works until it is interrupted.
func (c *worker) Run(ctx context.Context, env *commands.Env) error {
	if c.Engine.TemporalAddress == "" || c.Engine.MongoURI == "" {
		return errors.New("a worker needs both --temporal-address and --mongo-uri, the same as its server's; to run everything in one process, use serve")
	}
	config, err := c.Engine.config()
	if err != nil {
		return err
	}
	return keepUp(ctx, config, func(s *stack.Stack) {
		env.Out.Linef("The Looptrail worker is ready.")
		env.Out.Table(s.Places())
	})
}

type run struct {
	commands.Once
	Network networkFlags `embed:""`
}

// Run starts a stack on free ports, whatever the environment says of servers.
func (c *run) Run(ctx context.Context, env *commands.Env) error {
	flags := engineFlags{Network: c.Network, TemporalNamespace: "default", WorkflowCache: workflows.DefaultWorkflowCache, LogLevel: slog.LevelWarn}
	config, err := flags.config()
	if err != nil {
		return err
	}
	config.Listen, config.Token, config.Embed = "127.0.0.1:0", env.Getenv(commands.TokenVariable), embedder(0, config.Namespace)
	stack.TuneMemory()
	return c.RunOn(ctx, env, func(ctx context.Context, data string) (string, func() error, error) {
		config.Data = data
		s, err := stack.Start(ctx, config)
		if err != nil {
			return "", nil, err
		}
		return s.URL, s.Stop, nil
	})
}
