// The backend words its advice for agents. A person has buttons in place of tools.

import { commands } from "../backend/bindings.ts";

const TOOLS = Object.keys(commands)
  .map((name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`))
  .filter((name) => name.includes("_"));

/** Leaves out the sentences that tell an agent which tool to call. */
export function forPeople(advice: string): string {
  const sentences = advice.split(/(?<=\.) /);
  return sentences.filter((sentence) => !TOOLS.some((tool) => sentence.includes(tool))).join(" ");
}
