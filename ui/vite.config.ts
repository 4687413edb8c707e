import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The content security policy admits no data: URLs.
  build: { assetsInlineLimit: 0 },
});
