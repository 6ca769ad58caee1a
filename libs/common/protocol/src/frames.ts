import * as z from 'zod';
import { CONFINEMENTS, RESOURCE_TYPES } from '#common/contracts';
import { LINK_LIMITS } from './link.js';

// Objects drop unknown fields, so that either side can add one within a protocol version.

const text = (max: number): z.ZodString =>
  z
    .string()
    .max(max)
    .refine((value) => !value.includes('\0') && value.isWellFormed(), 'must be text with no NUL');
const name = text(256).min(1);
const path = text(4096).min(1);
const explanation = text(LINK_LIMITS.explanationCharacters);
const callNumber = z.int().positive();

const offeredTool = z.object({
  /** The MCP definition as JSON text, so that it reaches bots digit for digit. */
  definition: z.string(),
  guards: z
    .array(z.object({ argument: name, dimension: name, default: text(4096).optional() }))
    .max(100)
    .optional(),
  /** Arguments to keep out of the audit log. */
  secretArguments: z.array(name).max(100).optional(),
});

export const offeredResource = z.object({
  /** Stable and unique on this agent: with the agent's id, the resource's identity. */
  source: name,
  type: z.enum(RESOURCE_TYPES),
  /** Follows `[agent name] ` in the resource's name. */
  label: name,
  /** What it enforces besides `tools`. */
  dimensions: z.array(name).max(256),
  /** For the binding editor: what the source's own dimensions mean. */
  hints: z
    .array(z.object({ dimension: name, description: explanation, example: text(256).optional() }))
    .max(256)
    .optional(),
  /** The secrets that a binding chooses, and that each of its calls brings. */
  credentials: z
    .array(z.object({ name, description: explanation, required: z.boolean() }))
    .max(32)
    .optional(),
  confinement: z.enum(CONFINEMENTS).optional(),
  tools: z.array(offeredTool).max(LINK_LIMITS.toolsPerResource),
  /** What the agent itself left out, and why. */
  skipped: z
    .array(z.object({ name: text(256), reason: explanation }))
    .max(LINK_LIMITS.toolsPerResource)
    .optional(),
  /** Why the source is down, for admins. `tools` is then empty, and the server keeps those that it knew. */
  failure: explanation.optional(),
});

export const agentFrame = z.discriminatedUnion('type', [
  /** Everything that the agent offers. Sent after `welcome`, and again whenever that changes. */
  z.object({
    type: z.literal('register'),
    host: z.object({ version: name, hostname: text(256), platform: name, arch: name, home: path, cwd: path }),
    resources: z.array(offeredResource).max(LINK_LIMITS.resources),
  }),
  /** The tool ran. Body: its MCP result. */
  z.object({ type: z.literal('result'), id: callNumber }),
  /** Only for a call that asked for it. */
  z.object({
    type: z.literal('progress'),
    id: callNumber,
    progress: z.number(),
    total: z.number().optional(),
    message: z.string().optional(),
  }),
  /** The tool was started, but its source died or ran out of time. */
  z.object({
    type: z.literal('interrupted'),
    id: callNumber,
    reason: z.enum(['timeout', 'lost']),
    message: z.string(),
  }),
  /** The tool did not run. */
  z.object({
    type: z.literal('refused'),
    id: callNumber,
    code: z.enum(['PERMISSION_DENIED', 'INVALID_PARAM', 'RATE_LIMITED', 'AGENT_NOT_CONNECTED']),
    message: z.string(),
    rule: z.string().optional(),
  }),
  /** The agent is stopping: it finishes its calls and takes no more. */
  z.object({ type: z.literal('draining') }),
]);

export const serverFrame = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('welcome'),
    agentName: z.string(),
    /** Either side gives the link up after this long without a ping, pong or message. */
    offlineAfterMs: z.int().positive(),
    /** The server's data folder and database socket, which tools must not reach if this is the same machine. */
    protectedPaths: z.array(z.string()),
  }),
  /** The tools of the last `register` are now offered to bots, but for these. */
  z.object({
    type: z.literal('registered'),
    skipped: z.array(z.object({ source: z.string(), name: z.string(), reason: z.string() })),
  }),
  /** Bodies: the binding's limits, the arguments, and the binding's credentials by name if it has any. */
  z.object({
    type: z.literal('call'),
    id: callNumber,
    source: z.string(),
    tool: z.string(),
    bot: z.string().optional(),
    /** The caller wants to hear of progress. */
    progress: z.boolean().optional(),
  }),
  /** Stop the tool. The server no longer waits for an answer. */
  z.object({ type: z.literal('cancel'), id: callNumber }),
]);

export type OfferedTool = z.infer<typeof offeredTool>;
export type OfferedResource = z.infer<typeof offeredResource>;
export type AgentFrame = z.infer<typeof agentFrame>;
export type ServerFrame = z.infer<typeof serverFrame>;
export type FrameOf<Type extends string> = Extract<AgentFrame | ServerFrame, { type: Type }>;
