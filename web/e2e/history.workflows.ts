import type { Api } from "./support/api";

/** Every round checks the files again. The price list is locked in the second round, which is tolerated. */
const review = `
title: Contract review
run_title: Contract with \${{ trigger.customer }}
steps:
  - {id: collect, type: set, title: Collect the documents, with: {files: "\${{ trigger.files }}"}}
  - {id: begin, type: set, title: Begin a round, with: {round: "\${{ pass }}"}}
  - id: each_file
    type: loop_over
    title: Check each file
    items: vars.files
    label: \${{ item.name }}
    tolerate: 1
    steps:
      - {id: scan, type: wait, title: Scan for viruses, with: {for: 200ms}}
      - id: read
        type: fail
        title: Password check
        if: item.lockedIn == vars.round
        with: {code: locked, message: "\${{ item.name }} is protected by a password. Ask for a copy without one."}
      - {id: index, type: set, title: Add to the binder, with: {filed: "\${{ item.name }}"}}
  - {id: approve, type: task, title: Legal review, with: {title: "Review round \${{ pass }}", assignees: [legal]}}
  - {id: send_back, type: loop_back, title: Send back if rejected, if: 'steps.approve.output.decision == "rejected"', to: begin, max: 5}
  - id: route
    type: conditional_split
    title: Who signs?
    branches:
      - id: large
        when: trigger.amount > 50000
        steps: [{id: board, type: set, title: Send to the board, with: {signer: board}}]
      - id: small
        steps: [{id: manager, type: set, title: Send to the manager, with: {signer: manager}}]
output: {rounds: "\${{ pass }}", signer: "\${{ vars.signer }}"}
`;

export async function startReview(api: Api, lockedIn = 2): Promise<string> {
  const files = ["terms.pdf", "pricing.xlsx", "annex.pdf"].map((name, index) => ({
    name,
    lockedIn: index === 1 ? lockedIn : 0,
  }));
  return api.start(await api.publish(review), { customer: "Acme", amount: 12000, files });
}

/** Rejected twice, then approved. */
export async function finishedReview(api: Api): Promise<string> {
  const id = await startReview(api);
  await api.answer(id, { decision: "rejected", comment: "Clause 4 needs a cap on liability" });
  await api.answer(id, { decision: "rejected", comment: "The price list could not be read" });
  await api.answer(id, { decision: "approved" });
  await api.ended(id);
  return id;
}

/** The items with these indexes fail, at one of two steps. */
export function invoices(api: Api, count: number, unsigned: number[], overdrawn: number[] = []): Promise<string> {
  return api.run(
    `
title: Import invoices
steps:
  - id: each
    type: loop_over
    title: Import each invoice
    items: 1..trigger.count
    label: invoice-\${{ item }}.pdf
    steps:
      - id: signature
        type: fail
        title: Check the signature
        if: index in trigger.unsigned
        with: {code: unsigned, message: "Invoice \${{ item }} is not signed"}
      ${overdrawn.length > 0 ? "- {id: budget, type: fail, title: Check the budget, if: index in trigger.overdrawn, with: {code: overdrawn, message: The budget is spent}}" : ""}
`,
    { count, unsigned, overdrawn },
  );
}

/** Two rounds of three batches. In round r, the batch of size n takes r + n tries. */
export const nested = `
title: Nested
steps:
  - {id: begin, type: set, title: Begin a round, with: {round: "\${{ pass }}"}}
  - id: each
    type: loop_over
    title: Each batch
    items: [1, 2, 3]
    label: batch \${{ item }}
    steps:
      - {id: note, type: set, title: Note the place, with: {place: "round \${{ vars.round }}, batch \${{ item }}, try \${{ pass }}"}}
      - {id: again, type: loop_back, title: Try again, if: pass < vars.round + item, to: note, max: 9}
  - {id: next_round, type: loop_back, title: Next round, if: pass < 2, to: begin, max: 9}
`;

/** The loop runs once, and the later passes carry it. */
export const carried = `
steps:
  - id: each
    type: loop_over
    title: Each letter
    items: [a, b, c]
    label: letter \${{ item }}
    steps: [{id: note, type: set, title: Note the letter, with: {letter: "\${{ item }}"}}]
  - {id: count, type: set, title: Count, with: {n: "\${{ pass }}"}}
  - {id: again, type: loop_back, title: Again, if: pass < 120, to: count, max: 200}
`;

/** Gives back each of the trigger's items, under its name. */
export const echo = `
run_title: \${{ trigger.title ?? "Echo" }}
steps:
  - id: each
    type: loop_over
    title: Each value
    items: trigger.items
    label: \${{ item.name }}
    steps:
      - {id: echo, type: set, title: Echo, with: {value: "\${{ item.value }}"}}
      - {id: refuse, type: fail, title: Refuse, if: item.refusal != null, with: {message: "\${{ item.refusal }}"}}
`;
