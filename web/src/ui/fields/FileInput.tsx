import { CircleAlert, FileIcon, Upload, X } from "lucide-react";
import { Button } from "../Button";
import type { ControlProps } from "../Field";
import { formatBytes } from "../format";
import { type UpdateAttachments, type Uploads, useUploads } from "./useUploads";
import type { Attachment, FormField } from "./values";

interface FileInputProps extends ControlProps {
  field: FormField;
  chosen: Attachment[];
  update: UpdateAttachments;
  uploadTo: string;
}

/** Takes files that are chosen or dropped, and uploads them at once. */
export function FileInput({ field, chosen, update, uploadTo, ...control }: FileInputProps) {
  const uploads = useUploads(update);
  const several = field.type === "files";
  function take(files: File[]) {
    if (!several && files.length > 0) for (const { key } of chosen) uploads.remove(key);
    for (const file of files) uploads.add(uploadTo, file);
  }
  const another = several ? "Add more files" : "Choose another file";
  return (
    <>
      <div className="file-drop">
        <input
          {...control}
          type="file"
          multiple={several}
          title=""
          onChange={({ target }) => {
            take([...(target.files ?? [])]);
            target.value = ""; // or the same file could not be chosen again
          }}
        />
        <Upload />
        <span aria-hidden>
          {chosen.length > 0 ? another : several ? "Choose files" : "Choose a file"}
          <span className="muted wide-only">, or drop {several ? "them" : "it"} here</span>
        </span>
      </div>
      <Attachments chosen={chosen} uploads={uploads} />
    </>
  );
}

/** Chosen files, each with how far its upload has got. */
export function Attachments({ chosen, uploads }: { chosen: Attachment[]; uploads: Uploads }) {
  if (chosen.length === 0) return null;
  return (
    <ul className="attachments">
      {chosen.map(({ key, name, size, id, error }) => {
        const share = uploads.progress.get(key);
        // A draft outlives a reload, and an upload does not.
        const fault =
          error ?? (!id && share === undefined && "The upload was interrupted. Remove it, and choose it again.");
        return (
          <li key={key}>
            {fault ? <CircleAlert className="status-icon" data-tone="danger" /> : <FileIcon className="muted" />}
            <div>
              {name} <span className="muted small file-size">{formatBytes(size)}</span>
              {fault && (
                <p className="field-error" role="alert">
                  {fault}
                </p>
              )}
              {!fault && !id && <progress value={share} aria-label={`Uploading ${name}`} />}
            </div>
            <Button variant="quiet" small icon={X} aria-label={`Remove ${name}`} onClick={() => uploads.remove(key)} />
          </li>
        );
      })}
    </ul>
  );
}
