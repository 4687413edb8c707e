// What the palette can search.

import type { LucideIcon } from "lucide-react";

export interface Found {
  icon: LucideIcon;
  title: string;
  detail?: string;
  keys?: string;
  disabled?: boolean;
  run: () => unknown;
}

export interface Scope {
  name: string;
  hint: string;
  order: number;
  /** Whether its matches are among those of "All". */
  inAll: (query: string) => boolean;
  find: (query: string, most: number) => Found[] | Promise<Found[]>;
}

const scopes: Scope[] = [];

export function registerScope(scope: Scope): void {
  scopes.push(scope);
  scopes.sort((left, right) => left.order - right.order);
}

export function allScopes(): readonly Scope[] {
  return scopes;
}
