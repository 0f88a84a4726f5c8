import { z } from 'zod';
import { MAX_PREVIEW_FIELDS, MAX_QUESTION_LENGTH } from '../limits.ts';
import { JsonObjectSchema } from './governance.ts';

/** The read that shows the record which a call will touch. */
export const PreviewConfig = z.strictObject({
  tool: z.string().min(1).max(128),
  /** The read's arguments. A string may contain `{{name}}` placeholders for the call's arguments. */
  args: JsonObjectSchema.default({}),
  /** Paths in the read's mapped result. If it is empty, the fields that identify the record are chosen. */
  fields: z.array(z.string().min(1).max(200)).max(MAX_PREVIEW_FIELDS).default([]),
});
export type PreviewConfig = z.infer<typeof PreviewConfig>;

/** A PATCH removes one of these with null. */
export const previewFields = {
  preview: PreviewConfig.nullish(),
  /** The dialog's question, with `{{name}}` and `{{preview.path}}` placeholders. */
  confirm: z.string().min(1).max(MAX_QUESTION_LENGTH).nullish(),
};

const PREVIEW_PREFIX = /^preview(?:\.|(?=\[))/;

/** Returns the path in the read's result that a placeholder of `confirm` names, or undefined if it names an argument. */
export const getPreviewPath = (placeholder: string): string | undefined =>
  PREVIEW_PREFIX.test(placeholder) ? placeholder.replace(PREVIEW_PREFIX, '') : undefined;
