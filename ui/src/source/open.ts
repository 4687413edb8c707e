// Asking the editor to show a place.

import { create } from "zustand";

import { showPanel } from "../layout/panels.ts";

/** A file of the project, by its relative path, or the source of a class, by its binary name. */
export type SourcePlace = ({ file: string } | { className: string }) & {
  line?: number | null;
  column?: number | null;
  /** The person did not ask for it, so the focus stays where it is. */
  passive?: boolean;
};

export const useWantedPlace = create<{ place: SourcePlace | null }>(() => ({ place: null }));

export function openSource(place: SourcePlace): void {
  showPanel("source");
  useWantedPlace.setState({ place });
}
