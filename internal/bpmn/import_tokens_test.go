package bpmn

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

// toy is a diagram with its own rules for playing tokens, written from the standard and sharing nothing with the
// importer. Each task answers with a number, which the gateway after it tests.
type toy struct {
	nodes []*toyNode
	flows []*toyFlow
}

type toyNode struct {
	id      string
	kind    string // start, task, xor, and, or, end
	decider *toyNode
}

type toyFlow struct {
	from, to *toyNode
	event    string // the boundary event that it leaves from: error, timer or none
	tokens   [][]string
}

func (d *toy) add(kind string) *toyNode {
	d.nodes = append(d.nodes, &toyNode{id: fmt.Sprintf("%s%c%c", kind, 'a'+len(d.nodes)/26, 'a'+len(d.nodes)%26), kind: kind})
	return d.nodes[len(d.nodes)-1]
}

// gateway adds a gateway, after the task that decides for it.
func (d *toy) gateway(kind string) (task, gateway *toyNode) {
	task, gateway = d.add("task"), d.add(kind)
	gateway.decider = task
	d.connect(task, gateway, "")
	return task, gateway
}

func (d *toy) connect(from, to *toyNode, event string) {
	d.flows = append(d.flows, &toyFlow{from: from, to: to, event: event})
}

func (d *toy) out(n *toyNode, event string) []*toyFlow {
	return slices.DeleteFunc(slices.Clone(d.flows), func(f *toyFlow) bool { return f.from != n || f.event != event })
}

func (d *toy) in(n *toyNode) []*toyFlow {
	return slices.DeleteFunc(slices.Clone(d.flows), func(f *toyFlow) bool { return f.to != n })
}

// taken returns the answers for which a gateway's i-th condition holds. They overlap, so that order matters.
func taken(i int) []int { return []int{i % 5, (i + 1) % 5} }

func (d *toy) file() []byte {
	var lines []string
	for _, n := range d.nodes {
		if n.kind == "task" {
			lines = append(lines, fmt.Sprintf(`<userTask id=%[1]q><extensionElements><c:formData><c:formField id=%[1]q type="long"/></c:formData></extensionElements></userTask>`, n.id))
		}
		for i, f := range d.out(n, "") {
			test := ""
			if n.decider != nil && i == len(d.out(n, ""))-1 {
				test = "*"
			} else if n.decider != nil {
				test = fmt.Sprintf("${%[1]s==%d_||_%[1]s==%[3]d}", n.decider.id, taken(i)[0], taken(i)[1])
			}
			lines = append(lines, fmt.Sprintf("%s %s %s", n.id, test, f.to.id))
		}
		for _, event := range [][2]string{{"error", "<errorEventDefinition/>"}, {"timer", "<timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition>"}} {
			for _, f := range d.out(n, event[0]) {
				id := n.id + event[0]
				lines = append(lines, fmt.Sprintf(`<boundaryEvent id=%q attachedToRef=%q>%s</boundaryEvent>`, id, n.id, event[1]), id+" "+f.to.id)
			}
		}
	}
	return sketched(lines...)
}

// fate says how a task's n-th run ends: with an answer, or by one of its boundary events.
func (d *toy) fate(seed int, task *toyNode, run int) (answer int, event string) {
	hash := fnv.New32a()
	_, _ = fmt.Fprint(hash, seed, run, task.id) // a hash takes any bytes
	dice := int(hash.Sum32() >> 8)
	if event := []string{"error", "timer", "none"}[dice/5%3]; len(d.out(task, event)) > 0 {
		return 0, event
	}
	return dice % 5, ""
}

// play returns each run of a task, as in "taskab 2", with the runs that directly caused it. It reports false if a
// token is stuck or goes on too long.
func (d *toy) play(seed int) (causes map[string][]string, ended bool) {
	causes = map[string][]string{}
	runs, answers := map[*toyNode]int{}, map[*toyNode]int{}
	for _, f := range d.flows {
		if f.tokens = nil; f.from.kind == "start" {
			f.tokens = [][]string{nil}
		}
	}
	for range 150 {
		i := slices.IndexFunc(d.nodes, d.enabled)
		if i < 0 {
			return causes, !slices.ContainsFunc(d.flows, (*toyFlow).full)
		}
		n := d.nodes[i]
		var token []string
		for _, f := range d.in(n) {
			if f.full() {
				if token, f.tokens = slices.Concat(token, f.tokens[0]), f.tokens[1:]; n.kind != "and" && n.kind != "or" {
					break
				}
			}
		}
		out := d.out(n, "")
		if n.kind == "task" {
			runs[n]++
			run := fmt.Sprint(n.id, " ", runs[n])
			answer, event := d.fate(seed, n, runs[n])
			causes[run], token, answers[n], out = token, []string{run}, answer, d.out(n, event)
		} else if n.decider != nil {
			out = chosen(n.kind, out, answers[n.decider])
		}
		for _, f := range out {
			f.tokens = append(f.tokens, token)
		}
	}
	return causes, false
}

func (f *toyFlow) full() bool { return len(f.tokens) > 0 }

func chosen(kind string, out []*toyFlow, answer int) (flows []*toyFlow) {
	for i, f := range out {
		if i < len(out)-1 && slices.Contains(taken(i), answer) && (kind == "or" || flows == nil) || i == len(out)-1 && flows == nil {
			flows = append(flows, f)
		}
	}
	return flows
}

func (d *toy) enabled(n *toyNode) bool {
	in := d.in(n)
	switch {
	case !slices.ContainsFunc(in, (*toyFlow).full):
		return false
	case n.kind == "and":
		return !slices.ContainsFunc(in, func(f *toyFlow) bool { return !f.full() })
	case n.kind == "or": // No token may still come to an empty flow, unless it could come to a full one too.
		return !slices.ContainsFunc(d.flows, func(f *toyFlow) bool {
			if !f.full() || f.to == n {
				return false
			}
			reached := d.flowsInto(n, f)
			return len(reached) > 0 && !slices.ContainsFunc(reached, (*toyFlow).full)
		})
	}
	return true
}

// flowsInto returns the flows into a node that a token on another can come to.
func (d *toy) flowsInto(n *toyNode, from *toyFlow) []*toyFlow {
	reached := []*toyFlow{from}
	for i := 0; i < len(reached); i++ {
		for _, f := range d.flows {
			if f.from == reached[i].to && f.from != n && !slices.Contains(reached, f) {
				reached = append(reached, f)
			}
		}
	}
	return slices.DeleteFunc(reached, func(f *toyFlow) bool { return f.to != n })
}

func (d *toy) String() string {
	var flows []string
	for _, f := range d.flows {
		flows = append(flows, f.from.id+f.event+">"+f.to.id)
	}
	return strings.Join(flows, " ")
}
