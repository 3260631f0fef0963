const depth = 200;
const runMs = 1000;

/** The states before and after the present one, nearest last. */
export class UndoStack<State> {
  private past: State[] = [];
  private future: State[] = [];
  private last?: { run: string; at: number };

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** Notes the state that a change leaves. Changes of one run, with no pause between them, are one step. */
  record(before: State, run?: string, at = Date.now()): void {
    const goesOn = this.last !== undefined && this.last.run === run && at - this.last.at < runMs;
    if (!goesOn) this.past = [...this.past.slice(1 - depth), before];
    this.future = [];
    this.last = run === undefined ? undefined : { run, at };
  }

  undo(present: State): State | undefined {
    return this.move(this.past, this.future, present);
  }

  redo(present: State): State | undefined {
    return this.move(this.future, this.past, present);
  }

  private move(from: State[], to: State[], present: State): State | undefined {
    this.last = undefined;
    if (from.length > 0) to.push(present);
    return from.pop();
  }
}
