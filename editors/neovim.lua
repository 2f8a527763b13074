-- For Neovim 0.11 or later. Put this in init.lua.
vim.lsp.config('throwline', {
  cmd = { 'throwline', 'lsp' },
  filetypes = { 'java' },
  root_markers = { 'throwline.toml', 'settings.gradle', 'settings.gradle.kts', 'pom.xml', 'build.gradle', 'build.gradle.kts' },
})
vim.lsp.enable('throwline')
