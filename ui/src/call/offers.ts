// What the fields of the call form offer: the project's classes, methods, URLs and tests.

import { commands } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { finder } from "../records/sieve.ts";
import { fileName, memberName, simpleName } from "../text/format.ts";
import { currentDraft, editDraft } from "./draft.ts";
import { pretty, readJson } from "./json.ts";
import { type Method, methodsOf, packageOf } from "./members.ts";
import { useSending } from "./sending.ts";
import type { Offer } from "./Suggest.tsx";

const FRESH_MILLIS = 5_000;

/** One answer serves a burst of typing. */
function briefly<T>(load: () => Promise<T>): () => Promise<T> {
  let last: { at: number; answer: Promise<T> } | null = null;
  return () => {
    if (!last || Date.now() - last.at > FRESH_MILLIS) last = { at: Date.now(), answer: load() };
    return last.answer;
  };
}

const files = briefly(async () => (await send(commands.listProjectFiles, {})).output?.files ?? []);
export const testClasses = briefly(async () => (await send(commands.listTests, {})).output?.classes ?? []);

/** Those that hold the text, with those that begin with it first. */
function matching(offers: Offer[], typed: string): Offer[] {
  const place = ({ title }: Offer) => title.toLowerCase().indexOf(typed.trim().toLowerCase());
  return [...offers.filter((offer) => place(offer) === 0), ...offers.filter((offer) => place(offer) > 0)];
}

export async function classOffers(typed: string): Promise<Offer[]> {
  const sources = (await files()).filter((file) => /^(?!(.*\/)?src\/test\/).*(?<!-info)\.java$/.test(file));
  const offers = sources.map((file) => {
    const title = fileName(file).replace(/\.java$/, "");
    const take = async () => {
      const { output } = await send(commands.readSource, { file });
      editDraft({ className: packageOf(output?.text ?? "") + title, methodName: "", argsJson: "" });
    };
    return { title, note: file.replace(/^(.*\/)?src\/(main\/java\/)?|\/?[^/]*$/g, "").replaceAll("/", "."), take };
  });
  return matching(offers, simpleName(typed));
}

export async function methodOffers(typed: string): Promise<Offer[]> {
  const className = currentDraft().className.trim();
  const { output } = className === "" ? { output: null } : await send(commands.readSource, { className });
  const methods = methodsOf(output?.text ?? "");
  const offer = (method: Method) => ({
    title: method.name,
    note: method.parameters,
    take: () => takeMethod(method, methods),
  });
  return matching(methods.map(offer), typed);
}

export async function takeMethod(method: Method, neighbours: Method[]): Promise<void> {
  const { className, name: methodName } = method;
  const isOverloaded = neighbours.some((other) => other !== method && other.name === methodName);
  const parameterTypes = isOverloaded ? method.parameterTypes : null;
  editDraft({ kind: "method", className, methodName, parameterTypes, argsJson: "" });
  if (method.parameterTypes.length > 0) await fillTemplate();
}

function fits(url: string, pattern: string): boolean {
  const parts = pattern.split(/\{[^/]*\}|\*+/).map((part) => finder(part).source);
  return new RegExp(`^(https?://[^/]+)?${parts.join(".*")}/?$`).test(url.replace(/\?.*/, ""));
}

export async function urlOffers(typed: string): Promise<Offer[]> {
  const { output } = await send(commands.searchHttpUrl, { path: typed });
  return (output?.items ?? []).map((mapping) => {
    const verb = mapping.method === "REQUEST" ? currentDraft().verb : mapping.method;
    // A concrete URL is worth more than its mapping's pattern. It may have grown since this was offered.
    const take = () => editDraft({ verb, ...(!fits(currentDraft().path, mapping.path) && { path: mapping.path }) });
    return { title: `${verb} ${mapping.path}`, note: mapping.comment ?? memberName(mapping), take };
  });
}

export async function testOffers(typed: string): Promise<Offer[]> {
  const offer = (test: string, note: string) => ({ title: simpleName(test), note, take: () => editDraft({ test }) });
  const offers = (await testClasses()).flatMap(({ className, methods }) => [
    offer(className, "all its tests"),
    ...methods.map(({ test, displayName }) => offer(test, displayName ?? "")),
  ]);
  return matching(offers, simpleName(typed));
}

/** Replaces the arguments with a blank for each parameter. */
export async function fillTemplate(): Promise<void> {
  const before = currentDraft();
  const { className, methodName, parameterTypes } = before;
  const { output, error } = await send(commands.generateMethodArgsTemplate, { className, methodName, parameterTypes });
  useSending.setState({ refusal: error });
  const now = currentDraft();
  // What the person has typed meanwhile stays.
  if (!output || now.methodName !== methodName || now.argsJson !== before.argsJson) return;
  const root = readJson(output.argsJson);
  editDraft({ argsJson: root ? pretty(root, "", 64) : output.argsJson });
}
