import { Lexer } from "yaml";
import { indentOf, lineOn, lineStart, splice } from "./lines";

function commentsIn(text: string): string[] {
  return text.includes("#") ? [...new Lexer().lex(text)].filter((token) => token.startsWith("#")) : [];
}

/** The comments of a text that an edit of it lacks. */
export function lostComments(text: string, edited: string): string[] {
  const kept = commentsIn(edited);
  return commentsIn(text).filter((comment) => {
    const at = kept.indexOf(comment);
    if (at >= 0) kept.splice(at, 1);
    return at < 0;
  });
}

/** Puts comments on lines of their own, above the line of an offset. */
export function commentAbove(text: string, offset: number, comments: string[]): string {
  const start = lineStart(text, offset);
  const margin = " ".repeat(indentOf(lineOn(text, offset)));
  return splice(text, { start, end: start }, comments.map((comment) => `${margin}${comment}\n`).join(""));
}
