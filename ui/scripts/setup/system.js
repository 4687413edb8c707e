// What the machine must have: the toolchains, and system packages, which are installed where that is allowed.

import { existsSync } from "node:fs";

import { findPostgres } from "./postgres.js";
import { announce, attempt, Failure, run, succeeds, which, WINDOWS } from "./programs.js";

const TOOLCHAINS = {
  cargo: "Rust, through rustup",
  javac: "a JDK, 17 or later",
  mvn: "Maven",
};

/** @typedef {"apt-get" | "dnf" | "pacman"} Manager */

/** @satisfies {Record<string, {what: string, present: () => unknown} & Record<Manager, string[]>>} */
const NEEDS = {
  compiler: {
    what: "a C compiler",
    present: () => which("cc"),
    "apt-get": ["build-essential"],
    dnf: ["gcc"],
    pacman: ["base-devel"],
  },
  webkit: {
    what: "the development files of WebKitGTK 4.1 and D-Bus",
    present: () => succeeds(["pkg-config", "--exists", "webkit2gtk-4.1", "dbus-1"]),
    "apt-get": ["pkg-config", "libwebkit2gtk-4.1-dev", "libdbus-1-dev"],
    dnf: ["pkgconf-pkg-config", "webkit2gtk4.1-devel", "dbus-devel"],
    pacman: ["pkgconf", "webkit2gtk-4.1", "dbus"],
  },
  webdriver: {
    what: "WebKitWebDriver",
    present: () => which("WebKitWebDriver"),
    "apt-get": ["webkit2gtk-driver"],
    dnf: ["/usr/bin/WebKitWebDriver"],
    pacman: ["webkitgtk-6.0"],
  },
  xvfb: {
    what: "Xvfb",
    present: () => which("Xvfb"),
    "apt-get": ["xvfb"],
    dnf: ["xorg-x11-server-Xvfb"],
    pacman: ["xorg-server-xvfb"],
  },
  postgres: {
    what: "PostgreSQL's server and psql",
    present: findPostgres,
    "apt-get": ["postgresql"],
    dnf: ["postgresql-server", "postgresql"],
    pacman: ["postgresql"],
  },
  namespaces: {
    what: "unshare, nsenter, setpriv, newuidmap, mount, ip and socat",
    // A user's PATH may lack the folder of ip.
    present: () =>
      ["unshare", "nsenter", "setpriv", "mount", "socat"].every((program) => which(program)) &&
      (process.getuid?.() === 0 || which("newuidmap")) &&
      (which("ip") || existsSync("/usr/sbin/ip")),
    "apt-get": ["util-linux", "mount", "iproute2", "socat", "uidmap"],
    dnf: ["util-linux", "iproute", "socat"],
    pacman: ["util-linux", "iproute2", "socat"],
  },
};

/** @type {Record<Manager, (packages: string[]) => string[][]>} */
const INSTALL = {
  "apt-get": (packages) => [
    ["apt-get", "update"],
    ["apt-get", "install", "-y", "--no-install-recommends", ...packages],
  ],
  dnf: (packages) => [["dnf", "install", "-y", ...packages]],
  pacman: (packages) => [["pacman", "-S", "--needed", "--noconfirm", ...packages]],
};

/**
 * Checks the toolchains, and provides a C compiler and the other `needs`. macOS and Windows bring their own web view.
 * @param {(keyof typeof NEEDS)[]} needs
 */
export function prepareSystem(...needs) {
  const absent = Object.entries(TOOLCHAINS).filter(([program]) => !which(program));
  if (absent.length > 0) {
    const list = absent.map(([program, what]) => `  ${what} (${program} is not on the PATH)`);
    throw new Failure(`Install these, and run this command again:\n${list.join("\n")}`);
  }
  if (process.platform === "darwin") {
    if (!succeeds(["xcode-select", "--print-path"]))
      throw toRun("Apple's command line tools", "xcode-select --install");
  } else if (!WINDOWS) {
    installMissing([NEEDS.compiler, ...needs.map((need) => NEEDS[need])]);
  }
}

/** @param {(typeof NEEDS)[keyof typeof NEEDS][]} needs */
function installMissing(needs) {
  const missing = needs.filter((need) => !need.present());
  if (missing.length === 0) return;
  const what = missing.map((need) => need.what).join("; ");
  const manager = /** @type {Manager[]} */ (Object.keys(INSTALL)).find(which);
  if (!manager) throw new Failure(`Install these with your package manager, and run this command again: ${what}.`);

  const commands = INSTALL[manager](missing.flatMap((need) => need[manager]));
  const root = process.getuid?.() === 0;
  if (!root && !succeeds(["sudo", "--non-interactive", "true"])) {
    throw toRun(what, commands.map((command) => `sudo ${command.join(" ")}`).join(" && "));
  }
  announce(`Installing ${what}`);
  const prefix = [...(root ? [] : ["sudo", "--non-interactive"]), "env", "DEBIAN_FRONTEND=noninteractive"];
  // One unreachable source fails a refresh of the lists, and the install may work all the same.
  commands.forEach((command, index) => (index < commands.length - 1 ? attempt : run)([...prefix, ...command]));
}

/**
 * @param {string} what
 * @param {string} command
 */
function toRun(what, command) {
  return new Failure(`This machine lacks ${what}. Run this, and then try again:\n\n  ${command}\n`);
}
