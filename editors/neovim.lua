vim.filetype.add({ extension = { bp = "bp" } })
vim.lsp.config("bp", { cmd = { "bp", "lsp" }, filetypes = { "bp" } })
vim.lsp.enable("bp")
vim.lsp.inlay_hint.enable()
