// Prism reads this as it loads. Without it, it would answer the worker's messages itself, with markup.
Object.assign(self, { Prism: { manual: true, disableWorkerMessageHandler: true } });
