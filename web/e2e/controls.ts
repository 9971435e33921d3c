import type { Locator, Page } from '@playwright/test';
import { expect } from './harness';

type Scope = Page | Locator;

export const button = (scope: Scope, name: string | RegExp) => scope.getByRole('button', { name, exact: true });

export const group = (scope: Scope, name: string) => scope.getByRole('group', { name, exact: true });

/** A control by its label, which ends in a star if it is required. */
export const field = (scope: Scope, label: string) =>
  scope.getByLabel(new RegExp(`^${label}[\\s*]*$`)).and(scope.locator('input, textarea, select'));

/** Fills in fields, and leaves each, so that no list of suggestions covers the next. */
export async function fill(scope: Scope, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) {
    await field(scope, label).fill(value);
    await field(scope, label).blur();
  }
}

export async function pick(page: Page, input: Locator, name: string) {
  await input.click();
  await page.getByRole('option', { name, exact: true }).click();
}

export const view = (page: Page, name: string) =>
  page.getByRole('radiogroup', { name: 'View' }).getByText(name).click();

export async function typeYaml(page: Page, text: string) {
  await page.getByRole('textbox', { name: /as YAML/ }).click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

export async function choose(page: Page, entry: string, action: string) {
  await button(page, `Actions for ${entry}`).click();
  await page.getByRole('menuitem', { name: action }).click();
}

export async function confirm(page: Page, name: string, verb: string) {
  const dialog = page.getByRole('dialog');
  await expect(button(dialog, verb)).toBeDisabled();
  await dialog.getByLabel(`Type ${name} to confirm`).fill(name);
  await button(dialog, verb).click();
  await expect(dialog).toBeHidden();
}

export const tab = (page: Page, name: string) => page.getByRole('main').getByRole('tab', { name });

export const drawerTab = (page: Page, name: string) => page.getByRole('dialog').getByRole('tab', { name });

/** Clicks a button of the uppermost dialog. */
export const answer = (page: Page, name: string) => button(page.getByRole('dialog').last(), name).click();
