// The soak: 32 threads meet breakpoints while two clients step, evaluate, swap and reset.
//
// Each pass of a thread has a number, and logs once and stops once. So the clients know every stop that they are owed.

import { readFileSync } from "node:fs";

import { expect } from "vitest";

import { type Client, fileOf, ownRig, type Rig, stopOf, values } from "../../debugger/rig.ts";
import type { Jdk } from "../../harness/index.ts";

const SIDES = ["Left", "Right"] as const;
const THREADS_A_SIDE = 16;
const PASSES_A_ROUND = 4;
const SAMPLES = 10;
/** A wait that runs out is a lost stop, or a hang. */
const WAIT = { timeoutMs: 60_000 };

type Side = (typeof SIDES)[number];

const side = (name: Side) => `class ${name} {
  static final java.util.concurrent.ExecutorService[] CREW = Crew.hire("${name}");
  static int passes;

  static int version() {
    return 0; // version
  }
  static int pass(int worker, int number) {
    int sum = worker; // @${name}Log
    sum += number; // @${name}Stop
    return sum; // @${name}Landing
  }
  static int round() throws Exception {
    int first = passes;
    passes += ${PASSES_A_ROUND};
    return Crew.work(CREW, first, ${name}::pass);
  }
}`;

const SOURCES = {
  "app.Left": side("Left"),
  "app.Right": side("Right"),
  "app.Crew": `import java.lang.management.*;
    import java.util.concurrent.*;
    import java.util.function.IntBinaryOperator;
    class Crew {
      static ExecutorService[] hire(String side) {
        ExecutorService[] crew = new ExecutorService[${THREADS_A_SIDE}];
        for (int worker = 0; worker < crew.length; worker++) {
          String name = side + "-" + worker;
          crew[worker] = Executors.newSingleThreadExecutor(work -> new Thread(work, name));
          crew[worker].execute(() -> {});
        }
        return crew;
      }
      static int work(ExecutorService[] crew, int first, IntBinaryOperator pass) throws Exception {
        CountDownLatch done = new CountDownLatch(crew.length * ${PASSES_A_ROUND});
        for (int index = 0; index < crew.length * ${PASSES_A_ROUND}; index++) {
          int worker = index % crew.length, number = first + index / crew.length;
          crew[worker].execute(() -> { if (pass.applyAsInt(worker, number) == worker + number) done.countDown(); });
        }
        done.await();
        return first;
      }
      static String memory() {
        System.gc();
        System.gc();
        long heap = 0, metaspace = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
          if (pool.getName().equals("Metaspace")) metaspace = pool.getUsage().getUsed();
          if (pool.getType() == MemoryType.HEAP) heap += pool.getCollectionUsage().getUsed();
        }
        return heap + " " + metaspace;
      }
      static long suspended() {
        ThreadInfo[] threads = ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
        return java.util.Arrays.stream(threads).filter(ThreadInfo::isSuspended).count();
      }
    }`,
};

export interface Size {
  events: number;
  swaps: number;
}

/** Memory is in MiB. */
export interface Sample extends Size {
  seconds: number;
  backend: number;
  heap: number;
  metaspace: number;
  target: number;
}

/** How much each may grow over the second half. */
const LEVEL = { backend: 8, heap: 1, metaspace: 1 };

const mib = (bytes: number) => Math.round((bytes / 2 ** 20) * 100) / 100;

function resident(pid: number | string): number {
  return mib(1024 * Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]));
}

class Soak {
  readonly counts = { stops: 0, logs: 0, steps: 0, evaluations: 0, swaps: 0, resets: 0 };
  readonly #rig: Rig;
  readonly #clients: Record<Side, Client>;
  readonly #size: Size;
  /** Noted at the start, since the line that names it leaves the bounded log. */
  readonly #backend: number;
  /** The version in each side's source, and the newest that the JVM has confirmed. */
  readonly #versions = { Left: { written: 0, swapped: 0 }, Right: { written: 0, swapped: 0 } };
  readonly #began = Date.now();
  #rounds = 0;

  constructor(rig: Rig, guest: Client, size: Size) {
    this.#rig = rig;
    this.#clients = { Left: rig, Right: guest };
    this.#size = size;
    this.#backend = rig.workspace.backends()[0]!.pid;
  }

  get events(): number {
    return this.counts.stops + this.counts.logs + this.counts.steps;
  }

  get progress(): number {
    return Math.min(this.events / this.#size.events, this.counts.swaps / this.#size.swaps);
  }

  /** The clients take turns. */
  async swap(): Promise<void> {
    const name = SIDES[this.counts.swaps % SIDES.length]!;
    const version = this.#versions[name];
    this.#rig.workspace.edit(
      fileOf(`app.${name}`),
      `${version.written}; // version`,
      `${++version.written}; // version`,
    );
    const reload = await this.#clients[name].ok("compile_and_reload_modified_files", { waitMillis: 120_000 });
    expect(reload, reload.text).toMatchObject({
      status: "SUCCESS",
      readBack: "FULL",
      reloadedClasses: [`app.${name}`],
    });
    version.swapped = version.written;
    this.counts.swaps++;
  }

  /** Every fourth round stops all threads. The swaps that are due go in meanwhile. */
  async round(): Promise<void> {
    const first = this.#rounds++ * PASSES_A_ROUND;
    const atLeast = this.events + 2 * SIDES.length * THREADS_A_SIDE * PASSES_A_ROUND;
    const due = Math.min(this.#size.swaps, Math.ceil((this.#size.swaps * atLeast) / this.#size.events));
    const swapping = async () => {
      while (this.counts.swaps < due) await this.swap();
    };
    const stopping = this.#rounds % 4 === 0 ? [this.#together(first)] : SIDES.map((name) => this.#apart(name, first));
    await Promise.all([...stopping, swapping()]);
  }

  async sample(): Promise<Sample> {
    expect(await this.#rig.run("app.Crew.suspended").result(), "suspended threads").toBe("0");
    const [heap = 0, metaspace = 0] = (await this.#rig.run("app.Crew.memory").result()).split(" ").map(Number);
    return {
      seconds: Math.round((Date.now() - this.#began) / 1000),
      events: this.events,
      swaps: this.counts.swaps,
      backend: resident(this.#backend),
      heap: mib(heap),
      metaspace: mib(metaspace),
      target: resident(this.#rig.jvm.pid),
    };
  }

  /** A client follows each of its own threads. It resets at their last stops, while the other's go on. */
  async #apart(name: Side, first: number): Promise<void> {
    const [rig, client] = [this.#rig, this.#clients[name]];
    await this.#arm(name, "thread");
    const { threads } = await client.ok("jdwp_get_threads", { filter: `${name}-` });
    expect(threads).toHaveLength(THREADS_A_SIDE);
    const [stopLine, landingLine] = [rig.line(`${name}Stop`), rig.line(`${name}Landing`)];
    const job = rig.run(`app.${name}.round`);
    const follow = async ({ threadId }: (typeof threads)[number]) => {
      for (let number = first; number < first + PASSES_A_ROUND; number++) {
        const stop = await client.next({ threadId, ...WAIT });
        const place = [stop.summary.at?.line, values(stop.locals).number];
        expect(place, JSON.stringify(stop)).toEqual([stopLine, String(number)]);
        this.counts.stops++;
        if (number % 4 === 1) await this.#evaluate(name, threadId);
        if (number % 4 !== 2) continue;
        await client.ok("jdwp_step_over", { threadId });
        const landing = await client.next({ threadId, ...WAIT });
        expect(landing.summary).toMatchObject({ cause: "step", at: { line: landingLine } });
        this.counts.steps++;
      }
    };
    await Promise.all(threads.map(follow));
    expect(await this.#reset(name)).toBe(THREADS_A_SIDE);
    expect(await job.result()).toBe(String(first));
  }

  /** Each stop holds all threads, and both clients take whichever comes. */
  async #together(first: number): Promise<void> {
    for (const name of SIDES) await this.#arm(name, "all");
    const jobs = SIDES.map((name) => this.#rig.run(`app.${name}.round`));
    const owed = SIDES.length * THREADS_A_SIDE * PASSES_A_ROUND;
    const [seen, complete] = [new Set<string>(), new AbortController()];
    const take = async ({ mcp }: Client) => {
      while (seen.size < owed) {
        // The client library leaves a listener on each signal that it is given.
        const signal = AbortSignal.any([complete.signal]);
        const reply = await mcp.call("jdwp_resume_until_event", WAIT, { signal }).catch((error: unknown) => {
          if (!signal.aborted) throw error;
        });
        if (!reply) return;
        const { summary, locals } = stopOf(reply);
        const number = Number(values(locals).number) - first;
        expect(number >= 0 && number < PASSES_A_ROUND, reply.text).toBe(true);
        seen.add(`${summary.threadName} ${number}`);
      }
      complete.abort();
    };
    await Promise.all(Object.values(this.#clients).map(take));
    this.counts.stops += seen.size;
    for (const name of SIDES) await this.#reset(name);
    for (const job of jobs) expect(await job.result()).toBe(String(first));
  }

  async #arm(name: Side, suspendPolicy: string): Promise<void> {
    const [rig, client] = [this.#rig, this.#clients[name]];
    await client.ok("jdwp_set_logpoint", { ...rig.at(`${name}Log`), expression: "worker + number" });
    await client.ok("jdwp_set_breakpoint", { ...rig.at(`${name}Stop`), suspendPolicy });
  }

  async #evaluate(name: Side, threadId: unknown): Promise<void> {
    const version = this.#versions[name];
    const oldest = version.swapped;
    const value = await this.#clients[name].evaluate('"v" + version()', { threadId });
    const seen = Number(/^"v(\d+)"$/.exec(value ?? "")?.[1]);
    expect(seen >= oldest && seen <= version.written, `${value} is from ${oldest} to ${version.written}`).toBe(true);
    this.counts.evaluations++;
  }

  /** Checks that each pass was counted once, and gives the stops that the reset released. */
  async #reset(name: Side): Promise<number> {
    const client = this.#clients[name];
    const own = (await client.ok("jdwp_overview")).breakpoints.filter(({ className }) => className === `app.${name}`);
    const passes = THREADS_A_SIDE * PASSES_A_ROUND;
    expect(own.map(({ hits }) => hits)).toEqual([passes, passes]);
    this.counts.logs += passes;
    const dropped = await client.ok("jdwp_reset");
    expect(dropped).toMatchObject({ breakpoints: 2, shared: true });
    this.counts.resets++;
    return dropped.stops;
  }
}

/** Call it in a test. It fails at a lost stop, a hang, a suspended thread or memory that goes on growing. */
export async function soak(jdk: Jdk, size: Size, onSample: (sample: Sample) => void = () => {}) {
  const rig = await ownRig(SOURCES, { jdk, agent: true }).open();
  await rig.ok("attach_local_jvm", { pid: rig.jvm.pid });
  const guest = await rig.join();
  await guest.ok("jdwp_get_version");
  for (const name of SIDES) await rig.run(`app.${name}.version`).result();
  const run = new Soak(rig, guest, size);
  // A JVM's first swap can outlast the pause that keeps hits from being missed.
  await run.swap();

  const samples: Sample[] = [];
  for (let part = 1; part <= SAMPLES; part++) {
    while (run.progress < part / SAMPLES) await run.round();
    samples.push(await run.sample());
    onSample(samples.at(-1)!);
    expect(rig.workspace.backendLog()).not.toMatch(/ERROR|panicked/);
  }
  const [half, end] = [samples[SAMPLES / 2 - 1]!, samples[SAMPLES - 1]!];
  for (const [kind, most] of Object.entries(LEVEL) as [keyof typeof LEVEL, number][]) {
    expect(end[kind] - half[kind], `${kind} in ${JSON.stringify(samples)}`).toBeLessThanOrEqual(most);
  }
  return { ...run.counts, events: run.events };
}
