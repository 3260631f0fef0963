import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expect, test } from "@playwright/test";
import type Modeling from "bpmn-js/lib/features/modeling/Modeling";
import type Modeler from "bpmn-js/lib/Modeler";
import type { Connection, Parent, Shape } from "bpmn-js/lib/model/Types";
import { BpmnModdle } from "bpmn-moddle";

declare const BpmnJS: typeof Modeler;

const root = resolve(import.meta.dirname, "../..");
const binary = process.env.LOOPTRAIL_BINARY ?? join(root, "looptrail");
const schema = join(root, "web/node_modules/bpmn-moddle/resources/bpmn/xsd/BPMN20.xsd");
const bundle = (kind: string) => join(root, `web/node_modules/bpmn-js/dist/bpmn-${kind}.production.min.js`);
const bpmn = (...args: string[]) => execFileSync(binary, ["bpmn", ...args], { encoding: "utf8", stdio: "pipe" });

const definitions = ["examples", "internal/bpmn/testdata/export"].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".yaml"))
    .map((name) => join(root, folder, name)),
);

/** Runs in the page. It returns what bpmn-js warned of, and each label that, in its real font, covers something else. */
async function show(xml: string) {
  document.body.innerHTML = '<div style="position: fixed; inset: 0; background: white"></div>';
  const diagram = new BpmnJS({ container: "div" });
  const { warnings } = await diagram.importXML(xml);
  const boxes = [...document.querySelectorAll<SVGGElement>(".djs-shape")].map((shape) => ({
    id: shape.dataset.elementId ?? "",
    box: (shape.querySelector(".djs-visual") as SVGGElement).getBoundingClientRect(),
  }));
  const holds = (a: DOMRect, b: DOMRect) =>
    a.left < b.left && a.right > b.right && a.top < b.top && a.bottom > b.bottom;
  const meets = (a: DOMRect, b: DOMRect) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const covered = boxes
    .filter(({ id }) => id.endsWith("_label"))
    .flatMap((label) =>
      boxes
        .filter((other) => other !== label && meets(label.box, other.box) && !holds(other.box, label.box))
        .map((other) => `${label.id} covers ${other.id}`),
    );
  return {
    faults: [...warnings.map(String), ...covered],
    drawn: document.querySelectorAll('.djs-element:not([data-element-id$="_label"])').length,
    width: Math.ceil(Math.max(...boxes.map(({ box }) => box.right))) + 60,
    height: Math.ceil(Math.max(...boxes.map(({ box }) => box.bottom))) + 100,
  };
}

test("every export is valid BPMN, which bpmn-moddle reads and bpmn-js draws", async ({ page }, info) => {
  await page.addScriptTag({ path: bundle("viewer") });
  for (const file of definitions) {
    await test.step(basename(file), async () => {
      const xml = bpmn("export", file);
      execFileSync("xmllint", ["--noout", "--nonet", "--schema", schema, "-"], { input: xml, stdio: "pipe" });
      expect((await new BpmnModdle().fromXML(xml)).warnings).toEqual([]);

      const { faults, drawn, width, height } = await page.evaluate(show, xml);
      await page.setViewportSize({ width, height });
      await page.screenshot({ path: info.outputPath(`${basename(file, ".yaml")}.png`) });
      expect.soft(faults).toEqual([]);
      expect(drawn).toBe(xml.match(/<bpmndi:BPMN(Shape|Edge) /g)?.length);
    });
  }
});

test("edits made in bpmn-js come back, and all else is as it was", async ({ page }, info) => {
  const exported = bpmn("export", join(root, "examples/contract-review.yaml"));
  await page.addScriptTag({ path: bundle("modeler") });
  const edited = await page.evaluate(async (xml) => {
    const modeller = new BpmnJS({ container: "body" });
    await modeller.importXML(xml);
    const modeling = modeller.get<Modeling>("modeling");
    const step = (id: string) =>
      modeller.get<{ get(id: string): Shape }>("elementRegistry").get(`contract-review.${id}`);
    modeling.updateLabel(step("sign"), "Countersign");
    modeling.removeShape(step("tag"));
    const flow = step("sign").outgoing[0] as Connection;
    const added = modeling.createShape(
      { type: "bpmn:ServiceTask" } as Shape,
      { x: 0, y: 0 },
      step("sign").parent as Parent,
    );
    modeling.updateLabel(added, "Tell sales");
    modeling.connect(added, flow.target as Shape);
    modeling.reconnectEnd(flow, added, { x: 0, y: 0 });
    return (await modeller.saveXML({ format: true })).xml ?? "";
  }, exported);

  const imported = (xml: string) => {
    writeFileSync(info.outputPath("saved.bpmn"), xml);
    return bpmn("import", info.outputPath("saved.bpmn"));
  };
  const added = / {2}- id: tell_sales\n {4}type: todo\n {4}title: Tell sales\n {4}todo: .*\n(?= {2}- id: each_file)/;
  const result = imported(edited);
  expect(result).toMatch(added);
  expect(result.replace(added, "")).toBe(
    imported(exported)
      .replace("title: Signature", "title: Countersign")
      .replace(/- id: tag\n.*?(?=- id: move)/s, ""),
  );
});
