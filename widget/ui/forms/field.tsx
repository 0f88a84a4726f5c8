import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import {
  toArray,
  toObject,
  toText,
  flattenSchema,
  getItemSchema,
  getFieldLabels,
  getPropertySchema,
  listVariants,
} from '../../../protocol/display/schema.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { ExactText } from '../components/exact-text.tsx';
import { Icon } from '../components/icon.tsx';
import { useUi } from '../context/context.ts';
import {
  getChoices,
  matchesVariant,
  createInitialValue,
  getFieldType,
  sortFieldKeys,
} from './field-schema.ts';
import { Input, type FieldProps } from './input.tsx';

/** Renders the editor for any schema, recursively. */
export function Field(props: Omit<FieldProps, 'schema'> & { schema: unknown }): JSX.Element {
  const schema = flattenSchema(props.schema, props.rootSchema);
  const type = getFieldType(schema, props.value);
  const flatProps = { ...props, schema };
  if (getChoices(schema)) return <Input {...flatProps} />;
  if (listVariants(schema).length > 1) return <UnionField {...flatProps} />;
  if (type === 'object') return <ObjectField {...flatProps} />;
  if (type === 'array') return <ArrayField {...flatProps} />;
  return <Input {...flatProps} />;
}

function FieldGroup({ label, schema, children }: FieldProps & { children: ComponentChildren }) {
  if (!label) return <>{children}</>;
  return (
    <fieldset tabIndex={-1}>
      <legend>
        <ExactText text={label} />
      </legend>
      {toText(schema.description) && <p class="hint">{toText(schema.description)}</p>}
      {children}
    </fieldset>
  );
}

interface AddRemoveButtonProps {
  action: 'add' | 'remove';
  targetLabel: string;
  onClick(): void;
}

/** The click may unmount the button, so it first moves the focus to the enclosing fieldset. */
function AddRemoveButton({ action, targetLabel, onClick }: AddRemoveButtonProps) {
  const { t } = useUi();
  return (
    <button
      type="button"
      class={action}
      aria-label={`${t(action)}: ${targetLabel}`}
      onClick={(event) => {
        event.currentTarget.closest('fieldset')?.focus();
        onClick();
      }}
    >
      <Icon path={action === 'add' ? 'M10 5v10M5 10h10' : 'M5 10h10'} />
      {t(action)}
    </button>
  );
}

function ObjectField(props: FieldProps) {
  const { t } = useUi();
  const { rootSchema, schema, label, required, onChange } = props;
  const [newKey, setNewKey] = useState('');
  // An absent object is rendered only after Add is pressed, which also ends the recursion of a recursive schema.
  if (props.value == null)
    return (
      <FieldGroup {...props}>
        <AddRemoveButton
          action="add"
          targetLabel={label}
          onClick={() => onChange(createInitialValue(schema, rootSchema, {}))}
        />
      </FieldGroup>
    );
  const value = toObject(props.value);
  const declaredKeys = Object.keys(toObject(schema.properties));
  const keys = sortFieldKeys([...new Set([...declaredKeys, ...Object.keys(value)])], schema);
  const labels = getFieldLabels(keys, schema, rootSchema);
  const acceptsAnyKey =
    schema.additionalProperties !== false && !declaredKeys.length && !!(label || schema.additionalProperties);
  return (
    <FieldGroup {...props}>
      {keys.map((key, index) => (
        <Field
          key={key}
          rootSchema={rootSchema}
          schema={getPropertySchema(schema, key)}
          label={labels[index] || t('empty')}
          required={toArray(schema.required).includes(key)}
          value={getOwnProperty(value, key)}
          onChange={(propertyValue) => onChange({ ...value, [key]: propertyValue })}
        />
      ))}
      {acceptsAnyKey && (
        <div class="new-field">
          <input
            aria-label={t('field_name')}
            placeholder={t('field_name')}
            value={newKey}
            onInput={(event) => setNewKey(event.currentTarget.value)}
          />
          <AddRemoveButton
            action="add"
            targetLabel={label}
            onClick={() => {
              if (newKey)
                onChange({
                  ...value,
                  [newKey]:
                    getOwnProperty(value, newKey) ??
                    createInitialValue(schema.additionalProperties, rootSchema),
                });
              setNewKey('');
            }}
          />
        </div>
      )}
      {!required && (
        <AddRemoveButton action="remove" targetLabel={label} onClick={() => onChange(undefined)} />
      )}
    </FieldGroup>
  );
}

function ArrayField(props: FieldProps) {
  const { rootSchema, schema, label, required, onChange } = props;
  const items = toArray(props.value);
  // Part of each key: the inputs are uncontrolled, so a removal must remount them all.
  const [removalCount, setRemovalCount] = useState(0);
  const isFull = items.length >= Number(schema.maxItems);
  return (
    <FieldGroup {...props}>
      {items.map((item, index) => (
        <div key={`${removalCount} ${index}`} class="entry">
          <Field
            rootSchema={rootSchema}
            schema={getItemSchema(schema, index)}
            label={`${label} ${index + 1}`}
            required
            value={item}
            onChange={(changedItem) => onChange(items.with(index, changedItem))}
          />
          <AddRemoveButton
            action="remove"
            targetLabel={`${label} ${index + 1}`}
            onClick={() => {
              setRemovalCount(removalCount + 1);
              onChange(items.length > 1 || required ? items.toSpliced(index, 1) : undefined);
            }}
          />
        </div>
      ))}
      {!isFull && (
        <AddRemoveButton
          action="add"
          targetLabel={label}
          onClick={() =>
            onChange([...items, createInitialValue(getItemSchema(schema, items.length), rootSchema)])
          }
        />
      )}
    </FieldGroup>
  );
}

function UnionField(props: FieldProps) {
  const { t } = useUi();
  const { rootSchema, schema, label, value, onChange } = props;
  const baseSchema: JsonObject = { ...schema, anyOf: undefined, oneOf: undefined };
  const variants = listVariants(schema).map((variant) =>
    flattenSchema({ ...baseSchema, allOf: [variant] }, rootSchema),
  );
  const titles = listVariants(schema).map((variant) => toText(flattenSchema(variant, rootSchema).title));
  const [variantIndex, setVariantIndex] = useState(() =>
    Math.max(
      0,
      variants.findIndex((variant) => matchesVariant(variant, value)),
    ),
  );
  return (
    <>
      <Input
        rootSchema={rootSchema}
        schema={{
          oneOf: titles.map((title, index) => ({
            const: index,
            title: title || `${t('option')} ${index + 1}`,
          })),
        }}
        label={label ? `${label}: ${t('option')}` : t('option')}
        required
        value={variantIndex}
        onChange={(index) => {
          setVariantIndex(index as number);
          onChange(createInitialValue(variants[index as number], rootSchema));
        }}
      />
      <Field key={variantIndex} {...props} schema={variants[variantIndex]} />
    </>
  );
}
