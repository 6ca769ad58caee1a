import { Type } from 'class-transformer';
import { IsInt, IsObject, IsString, IsUUID, ValidateNested } from 'class-validator';
import type { BindingChange, BindingDraft, BindingRequest, ToolCallRequest } from '#common/contracts';
import { DIMENSIONS, type Limits } from '#common/policy';
import { ApiError, clip, InputPipe, MayBeAbsent, Trimmed } from '#server/core';
import { isReservedName } from '#server/resources';

class ChoicesInput {
  @MayBeAbsent() @Trimmed() @IsString() prefix?: string;
  @MayBeAbsent()
  @IsObject({ message: 'credentials must be like {"<name>": "<id of a credential>"}' })
  credentials?: Record<string, string>;
}

export class BindingInput extends ChoicesInput implements BindingRequest {
  @IsUUID(undefined, { message: 'resourceId must be the id of a resource' }) resourceId!: string;
}

export class BindingChangeInput extends ChoicesInput implements BindingChange {
  @IsInt() version!: number;
}

class DraftCallInput implements ToolCallRequest {
  @IsString() tool!: string;
  @MayBeAbsent() @IsObject() arguments?: Record<string, unknown>;
}

export class DraftInput extends BindingInput implements BindingDraft {
  @MayBeAbsent() @IsUUID() bindingId?: string;
  @MayBeAbsent() @ValidateNested() @IsObject() @Type(() => DraftCallInput) call?: DraftCallInput;
}

export type WithLimits<Input> = Input & { limits: Limits };

const LONGEST_DIMENSION = 256;
const pipe = new InputPipe();

/** Checks a binding's own fields against their class. Every other field is a limit, which the resource must declare. */
export async function readBinding<Input extends object>(
  body: object,
  metatype: new () => Input,
): Promise<WithLimits<Input>> {
  const fields = Object.entries(body);
  const own = Object.fromEntries(fields.filter(([name]) => isReservedName(name)));
  const input = (await pipe.transform(own, { type: 'body', metatype })) as Input;
  const limits = fields
    .filter(([name]) => !isReservedName(name))
    .map(([name, value]) => [name, patternsIn(name, value)] as const);
  return { ...input, limits: Object.fromEntries(limits) };
}

function patternsIn(name: string, value: unknown): string[] {
  if (
    name.length <= LONGEST_DIMENSION &&
    Array.isArray(value) &&
    value.every((item) => typeof item === 'string')
  )
    return value;
  throw new ApiError(
    'INVALID_PARAM',
    DIMENSIONS.some((dimension) => dimension === name)
      ? `${name} must be a list of patterns. Leave it out for no limit.`
      : `This request has no field "${clip(name, 64)}". If it is a dimension of the resource, it must be a list of patterns.`,
  );
}
