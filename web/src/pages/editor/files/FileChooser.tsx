import "../../../ui/fields/fields.css";
import "./files.css";
import { useMutation } from "@tanstack/react-query";
import { CircleDashed, LoaderCircle, Upload } from "lucide-react";
import { ApiError } from "../../../api/client";
import { plural } from "../../../ui/format";
import { Notice } from "../../../ui/States";
import { Place } from "../Place";
import { Quoting } from "../Quoting";
import { type Candidate, candidatesIn } from "./candidates";

/** Takes a BPMN or YAML file, and hands on its workflows, or says why it cannot. */
export function FileChooser({ onRead }: { onRead: (candidates?: Candidate[]) => void }) {
  const reading = useMutation({ mutationFn: candidatesIn, gcTime: 0 });
  const { error, variables: file } = reading;
  const refusals = (error instanceof ApiError && error.problem?.refusals) || [];
  return (
    <>
      <div className="file-drop">
        <input
          type="file"
          aria-label="A BPMN or YAML file"
          title=""
          onChange={({ target }) => {
            const chosen = target.files?.[0];
            if (chosen) reading.mutate(chosen, { onSettled: (candidates) => onRead(candidates) });
            target.value = ""; // or the same file could not be chosen again
          }}
        />
        {reading.isPending ? <LoaderCircle className="spin" /> : <Upload />}
        <span aria-hidden>
          Choose a file<span className="muted wide-only">, or drop it here</span>
        </span>
      </div>
      {error && (
        <Notice tone="danger">
          <strong>{file?.name} cannot be imported.</strong>{" "}
          {refusals.length > 0 ? "Change these in the tool that made it:" : error.message}
          {refusals.length > 0 && (
            <ul className="import-refusals">
              {refusals.map(({ element, name, reason }) => (
                <li key={`${element} ${reason}`}>
                  {name && <strong>{name} </strong>}
                  {element && (
                    <>
                      <code>{element}</code>:{" "}
                    </>
                  )}
                  <Quoting text={reason} />
                </li>
              ))}
            </ul>
          )}
        </Notice>
      )}
    </>
  );
}

/** What a person must add to an imported process. */
export function Needs({ candidate: { needs, definition } }: { candidate: Candidate }) {
  if (needs.length === 0) return null;
  return (
    <details className="import-needs" open={needs.length <= 6}>
      <summary>{plural(needs.length, "thing")} to fill in before publishing</summary>
      <ul>
        {needs.map(({ step, line, message }) => (
          <li key={`${line} ${message}`}>
            <CircleDashed />
            <span>
              <Place text={definition} step={step} line={line} />
              <Quoting text={message} />
            </span>
          </li>
        ))}
      </ul>
    </details>
  );
}
