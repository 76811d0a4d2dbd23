// The JSON that the page exchanges with the service: see docs/job.md, plan.md and rest.md.

type Amounts = Record<string, number>;
type Selectors = string | number | Selectors[];

type FileContent = string | { base64: string };

interface Flow {
  from: Selectors;
  to: Selectors;
}

interface Job {
  programs?: Job[];
  share?: Amounts;
  program?: string;
  model?: string | Record<string, unknown>;
  segments?: Partial<Segment>[];
  entries?: string | string[];
  forwarding?: Record<string, string | string[]>;
  topology?: string | object;
  traffic?: Flow[];
  paths?: (string | number)[][];
  capacity?: Amounts;
  weights?: Amounts;
  switches?: Record<string, { capacity?: Amounts }>;
  files?: Record<string, FileContent>;
  [key: string]: unknown;
}

interface NodeLink {
  graph?: { reserved?: Amounts };
  nodes: {
    id: string | number;
    role?: string;
    label?: string;
    pos?: [number, number];
    has_hosts?: boolean;
    passive?: boolean;
    programmable?: boolean;
    outside?: boolean;
    capacity?: Amounts;
  }[];
  links: {
    source: string | number;
    target: string | number;
    cost?: number;
    reverse_cost?: number;
    source_port?: number;
    down?: boolean;
  }[];
}

interface Problem {
  detail: string;
  file?: string;
  line?: number;
  column?: number;
  notes?: Problem[];
}

interface JobState {
  id: string;
  kind: "plan" | "pareto";
  plan?: string;
  frontier?: string;
  diff?: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  created?: string;
  status?: Plan["status"];
  cost?: number;
  reason?: string;
  progress?: { phase: string; cost?: number | null; lower_bound?: number | null };
  warnings?: Problem[];
  error?: Problem;
}

interface Segment {
  id: number;
  after: number[];
  needs: Amounts;
  scope?: string;
  first_switch_only?: boolean;
}

interface CarriedValue {
  name: string;
  offset: number;
  bits: number;
  from_first_switch: boolean;
  writers: number[];
  readers: number[];
}

interface Conflict {
  paths: string[][];
  switches: string[];
  extra_capacity: Record<string, Amounts>;
  extra_suffices: boolean;
  scope?: string;
  scope_of?: number[];
  min_switches?: number;
}

interface PlannedSwitch {
  segments: number[];
  ingress?: boolean;
  program?: string;
  entries?: string;
  p4runtime?: string;
  bfrt?: string;
}

interface Pair {
  from: string;
  to: string;
}

interface Plan {
  status: "optimal" | "feasible" | "infeasible" | "unknown";
  reason?: string;
  conflict?: Conflict;
  notes?: string[];
  verification?: { summary: string };
  cost?: number;
  lower_bound?: number;
  metrics: Record<string, number>;
  hop_distribution?: number[];
  fabric_mtu?: number;
  unfinished?: string;
  header?: { bytes: number; metadata_words: number; fields: CarriedValue[] };
  segments: Segment[];
  switches: Record<string, PlannedSwitch>;
  exposed_count?: number;
  exposed?: Pair[];
  unrouted_count: number;
  unrouted: Pair[];
  programs: { name: string; id: number; segments: number[]; ingress: string[] }[];
  replan?: { kept_programs: number[] };
  rollout?: Rollout;
  coverage?: { share: number; upper_bound: number };
  uncovered?: (Pair & { program: number })[];
}

interface Rollout {
  summary: string;
  reason?: string;
  waves: string[][];
  disruptive_wave?: number;
  disrupted?: Pair[];
}

interface SwitchChange {
  change: "entries" | "reload" | "added" | "removed";
  old: { segments: number[] } | null;
  new: { segments: number[] } | null;
  lost_registers: string[];
}

interface Diff {
  summary: string;
  header: { old_version: number | null; new_version: number | null };
  switches: Record<string, SwitchChange>;
}

type PairFault = "exposed" | "late" | "split_state" | "unrouted";
type Findings = Record<PairFault, (Pair & { path?: string[]; program?: string })[]> &
  Record<`${PairFault}_count`, number>;

interface NamedLink {
  source: string;
  target: string;
  source_port: number;
}

interface Check extends Findings {
  valid: boolean;
  down: { links: NamedLink[]; switches: string[] };
  flaws: { kind: string; switch?: string; detail: string }[];
  failures?: {
    links: number;
    switches: number;
    exposing: number;
    effect_count: number;
    effects: (Findings & { link?: NamedLink; switch?: string; meets_router?: boolean })[];
  };
}

interface FrontierPoint {
  resource_units: number;
  mean_hops: number;
  copies: number;
  switches_used: number;
  settings: Job;
}

interface Frontier {
  status: Plan["status"];
  reason?: string;
  points: FrontierPoint[];
}
