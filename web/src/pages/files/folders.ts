import { useQueryClient } from "@tanstack/react-query";
import { api, type Schemas } from "../../api/client";

export type StoredFile = Schemas["File"];
export type Entry = Schemas["Folder"] | StoredFile;

export function isFile(entry: Entry): entry is StoredFile {
  return "id" in entry;
}

/** "/a/b" gives "/", "/a" and "/a/b". */
export function foldersDownTo(folder: string): string[] {
  const names = folder.split("/").filter(Boolean);
  return ["/", ...names.map((_, depth) => `/${names.slice(0, depth + 1).join("/")}`)];
}

export function nameOf(folder: string): string {
  return folder.slice(folder.lastIndexOf("/") + 1) || "All files";
}

/** The query of the page that shows a folder. */
export function searchFor(folder: string): { folder?: string } {
  return folder === "/" ? {} : { folder };
}

// Marks a cursor that is past the folders. No cursor of the server's has a colon.
const amongFiles = "files:";

/** Pages through a folder's folders and then its files, as one list. */
export async function listFolder(
  folder: string,
  q: string,
  { cursor, limit }: { cursor: string; limit: number },
  signal: AbortSignal,
): Promise<{ items: Entry[]; next: string }> {
  if (cursor.startsWith(amongFiles)) {
    const query = { folder, q, limit, cursor: cursor.slice(amongFiles.length) };
    const { items, next } = await api.get("/files", { query, signal });
    return { items, next: next && amongFiles + next };
  }
  const { items, next } = await api.get("/folders", { query: { folder, cursor, limit }, signal });
  const sought = q.trim().toLowerCase();
  return { items: items.filter(({ path }) => nameOf(path).toLowerCase().includes(sought)), next: next || amongFiles };
}

/** Gives what reads again all that is shown of files and folders. */
export function useRefresh(): () => Promise<void> {
  const client = useQueryClient();
  return () => client.invalidateQueries({ queryKey: ["files"] });
}
