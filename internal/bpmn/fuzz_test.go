package bpmn_test

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/activities"
	"github.com/looptrail/looptrail/internal/bpmn"
	"github.com/looptrail/looptrail/internal/graph"
)

// FuzzImport asks for reasons, or else for drafts that can be read, and that no need lets through.
func FuzzImport(f *testing.F) {
	for _, source := range exportSamples(f) {
		file, err := bpmn.Export(source)
		require.NoError(f, err)
		f.Add(diagramPart.ReplaceAll(file, nil))
	}
	f.Add([]byte(foreignSeed))
	catalogue := activities.Catalogue()
	f.Fuzz(func(t *testing.T, file []byte) {
		documents, err := bpmn.Import(file)
		if err != nil {
			var refused *bpmn.RefusedError
			require.ErrorAs(t, err, &refused)
			require.NotEmpty(t, refused.Refusals)
			return
		}
		require.NotEmpty(t, documents)
		for _, d := range documents {
			treeOf(t, d.YAML)
			_, faults := graph.Parse([]byte(d.YAML), catalogue)
			require.True(t, len(d.Needs) == 0 || len(faults) > 0, d.YAML)
			for _, fault := range faults {
				if !bytes.Contains(file, []byte("looptrail")) { // settings may hold anything
					require.Contains(t, fault.Message, "to do: ", d.YAML)
				}
			}
		}
	})
}

// diagramPart is left out of the seeds, since nothing reads it.
var diagramPart = regexp.MustCompile(`(?s)<bpmndi:BPMNDiagram.*</bpmndi:BPMNDiagram>`)

const foreignSeed = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><message id="m" name="paid"/><process id="p">
<laneSet><lane name="Legal"><flowNodeRef>a</flowNodeRef></lane></laneSet>
<startEvent id="s"/><userTask id="a" name="Ask"/><exclusiveGateway id="x" default="1"/><parallelGateway id="b"/><parallelGateway id="j"/>
<subProcess id="c"><multiInstanceLoopCharacteristics><loopCardinality>3</loopCardinality></multiInstanceLoopCharacteristics><task id="t"/></subProcess>
<callActivity id="d" calledElement="q"/><eventBasedGateway id="g"/><receiveTask id="r" messageRef="m"/><endEvent id="e"><terminateEventDefinition/></endEvent>
<intermediateCatchEvent id="w"><timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition></intermediateCatchEvent>
<boundaryEvent id="k" attachedToRef="a"><errorEventDefinition/></boundaryEvent>
<sequenceFlow sourceRef="s" targetRef="a"/><sequenceFlow sourceRef="a" targetRef="x"/><sequenceFlow id="1" sourceRef="x" targetRef="b"/>
<sequenceFlow sourceRef="x" targetRef="a"><conditionExpression>${n lt 2}</conditionExpression></sequenceFlow>
<sequenceFlow sourceRef="b" targetRef="c"/><sequenceFlow sourceRef="b" targetRef="d"/><sequenceFlow sourceRef="c" targetRef="j"/>
<sequenceFlow sourceRef="d" targetRef="j"/><sequenceFlow sourceRef="j" targetRef="g"/><sequenceFlow sourceRef="g" targetRef="r"/>
<sequenceFlow sourceRef="g" targetRef="w"/><sequenceFlow sourceRef="w" targetRef="e"/><sequenceFlow sourceRef="k" targetRef="e"/>
</process><process id="q"><sendTask id="z"/></process></definitions>`

// FuzzExport asks that whatever is exported can be imported, and that a valid definition comes back the same.
func FuzzExport(f *testing.F) {
	for _, source := range exportSamples(f) {
		f.Add(source)
	}
	f.Add([]byte(beforeEdits))
	catalogue := activities.Catalogue()
	f.Fuzz(func(t *testing.T, source []byte) {
		if _, faults := graph.Parse(source, catalogue); len(faults) == 0 {
			roundTrip(t, source)
		} else if file, err := bpmn.Export(source); err == nil {
			requireTidy(t, file)
			_, err = bpmn.Import(file)
			require.NoError(t, err)
		}
	})
}
