// Writes pictures of each view and state into a directory, to be looked at. docs/ui.png is timeline.png.
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { button, launch, Scene, tab } from './fixture.ts';

const cart = `import { type Money, add, times, zero } from './money';
import type { Product } from './catalog';

export interface Item {
  product: Product;
  quantity: number;
}

/** Returns what the items cost, before tax. */
export function subtotal(items: Item[]): Money {
  return items.reduce((sum, item) => add(sum, times(item.product.price, item.quantity)), zero);
}

export function total(items: Item[], taxRate: number): Money {
  const net = subtotal(items);
  return add(net, times(net, taxRate));
}
`;

const coupons = `sed -i "s/taxRate: number)/taxRate: number, coupon?: Coupon)/; s/= subtotal(items)/= discount(subtotal(items), coupon)/" src/cart.ts
sed -i "2a import { type Coupon, discount } from './coupon';" src/cart.ts && sed -i 's/0.19/0.2/' config.yaml`;

const scripts = [
  'grep -rn "taxRate" src',
  `cat > src/coupon.ts <<'EOF'
import { type Money, times } from './money';

export interface Coupon {
  code: string;
  percent: number;
}

// A coupon never takes off more than half.
export function discount(price: Money, coupon?: Coupon): Money {
  return times(price, 1 - Math.min(coupon?.percent ?? 0, 50) / 100);
}
EOF`,
  'jq -e .scripts.lint package.json',
  coupons,
  'rm -rf src/legacy',
  'mv NOTES.md docs.md',
  "sed -i 's/before tax/before tax and coupons/' src/cart.ts",
  String.raw`printf 'admin = false\r\nrole = "user\u202e \u2066# admin\u2069"\n\xff\xfe caf\xe9\e[2J' > $'odd\n<b>.py'; head -c 3000 /dev/urandom > logo.png`,
];

const browser = await launch();
const scene = new Scene(browser);

async function shoot(page: Page, name: string, awaited: string) {
  await page.locator(awaited).first().waitFor();
  await page.waitForTimeout(700);
  await page.screenshot({ path: join(process.argv[2] ?? '.', `${name}.png`) });
}

try {
  const { url, server } = await scene.serve();
  const page = await scene.visit(url, { viewport: { width: 1200, height: 730 } });
  await shoot(page, 'empty', '.empty');

  scene.writeOnHost({
    'src/cart.ts': cart,
    'src/legacy/price.js': 'exports.price = (item) => item.cents / 100;\n',
    'config.yaml': 'shop:\n  currency: EUR\n  taxRate: 0.19\n',
    'package.json': '{ "name": "shop" }\n',
    'NOTES.md': '# Notes\n',
  });
  scene.run('import', 'shop', '/workspace');
  scene.run('snapshot', 'create', 'before-coupons');
  for (const script of scripts) {
    scene.exec(script);
  }
  scene.run('undo', '6');
  scene.start('computerfs', ['-w', scene.file, 'exec', 'while sleep 1; do date > /tmp/heartbeat; done']);
  await page.getByRole('img', { name: 'Running' }).waitFor();
  await page.getByRole('option', { name: '#5' }).click();
  await shoot(page, 'timeline', '.syntax-keyword');

  await button(page, 'Undo').click();
  await shoot(page, 'conflict', 'dialog');
  await page.keyboard.press('Escape');

  await page.emulateMedia({ colorScheme: 'dark' });
  await shoot(page, 'dark', '.syntax-keyword');
  await page.getByRole('option', { name: '#9' }).click();
  await shoot(page, 'odd', '.line .odd');
  await page.getByRole('option', { name: '#8' }).click();
  await button(page, 'Open src/cart.ts').click();
  await shoot(page, 'blame', '.writer .id');

  await page.emulateMedia({ colorScheme: 'light' });
  await tab(page, 'Snapshots').click();
  await shoot(page, 'snapshots', '.line');
  scene.writeOnHost({ 'config.yaml': 'shop:\n  currency: EUR\n  taxRate: 0.07\n' });
  await tab(page, 'Export').click();
  await page.getByLabel('Tick all').check();
  await shoot(page, 'export', '.line');

  const phone = await scene.visit(url, { viewport: { width: 390, height: 760 }, isMobile: true, hasTouch: true });
  await shoot(phone, 'phone-timeline', '.mark');
  await phone.getByRole('option', { name: '#5' }).tap();
  await shoot(phone, 'phone-command', '.syntax-keyword');
  await tab(phone, 'Export').tap();
  await shoot(phone, 'phone-export', '.line');

  await shoot(await scene.visit(new URL(url).origin), 'no-token', '.empty');
  await page.goto(new URL('#timeline?id=99', url).href);
  await page.locator('.empty').waitFor();
  server.kill();
  await shoot(page, 'error', '.banner .notice');
} finally {
  console.log(scene.faults.join('\n'));
  await scene.close();
  await browser.close();
}
