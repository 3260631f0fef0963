export { copy, insert, move, pathAfter, remove, renameKey, set } from "./edit";
export { lineOf, pathAt, read, type Source, samePath, startsWith, valueAt } from "./tree";
