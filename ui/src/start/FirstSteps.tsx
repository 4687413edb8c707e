import "./start.css";

import { allActions } from "../layout/actions.ts";
import { keyLabel } from "../layout/keys.ts";
import { useFiles } from "../source/files.ts";
import { openSource } from "../source/open.ts";
import { McpSnippet } from "./McpSnippet.tsx";

const OFFERED = ["Start the program", "Go to a class", "Go to a file", "Go to a URL", "Find an action"];
const SHOP_BUG = { file: "src/main/java/dev/hotproof/shop/pricing/PricingService.java", line: 35 };

/** What the editor shows while no file is open. */
export function FirstSteps() {
  const isShop = useFiles(({ files }) => files?.includes(SHOP_BUG.file));
  const actions = OFFERED.flatMap((offered) => allActions().filter(({ title }) => title === offered));
  return (
    <div className="start-page">
      <div className="first-steps">
        <section aria-label="First steps">
          <h3 className="caption">First steps</h3>
          {actions.map(({ title, keys = [], run }) => (
            <p key={title} className="line">
              <button type="button" className="link" onClick={() => run()}>
                {title}
              </button>
              <span className="fill" />
              <kbd>{keyLabel(keys[0] ?? "")}</kbd>
            </p>
          ))}
        </section>
        <div>
          <h3 className="caption">With a coding agent</h3>
          <McpSnippet />
        </div>
        {isShop && (
          <p className="sample-task">
            The shop quotes 275.00 for ten kettles that should cost 225.00. Start it, correct{" "}
            <button type="button" className="link" onClick={() => openSource(SHOP_BUG)}>
              PricingService.quote
            </button>
            , and prove the fix under Call with <code>GET /quote?sku=KETTLE&amp;quantity=10</code>.
          </p>
        )}
      </div>
    </div>
  );
}
